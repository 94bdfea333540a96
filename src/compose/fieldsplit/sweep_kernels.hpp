#pragma once

// Passes over the vectors of one field.

#include "vector/operator.hpp"

namespace resolvent::detail {

/// out = scale (x[unknowns] − coupled) ./ divisors. Each of `unknowns`, `coupled` and `divisors` may be
/// absent, and `out` may be `coupled` or, with no list, x.
template <class V>
struct LoadField {
  Index rows;
  Columns<const V> x;
  Columns<V> out;
  StopFlags stopped;
  const LocalIndex* unknowns = nullptr;
  Columns<const V> coupled{};
  const V* divisors = nullptr;
  RealOf<V> scale = 1;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    const int column = team.column();
    if (stopped[column]) return;
    team.generate(rows, out[column], [&](Index i) {
      V value = x[column][unknowns != nullptr ? unknowns[i] : i];
      if (coupled.data != nullptr) value -= coupled[column][i];
      return scale * (divisors != nullptr ? value / divisors[i] : value);
    });
  }
};

/// y[unknowns] = part
template <class V>
struct StoreField {
  Index rows;
  Columns<const V> part;
  const LocalIndex* unknowns;
  Columns<V> y;
  StopFlags stopped;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    const int column = team.column();
    if (!stopped[column]) team.for_each(rows, [&](Index i) { y[column][unknowns[i]] = part[column][i]; });
  }
};

/// y = weight y + factors .* x. The weight is in device memory, so that a graph outlives a new one.
template <class V>
struct AddScaledDiagonal {
  Index rows;
  const V* weight;
  const V* factors;
  Columns<const V> x;
  Columns<V> y;
  StopFlags stopped;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    const int column = team.column();
    if (stopped[column]) return;
    team.generate(rows, y[column],
                  [&](Index i) { return *weight * y[column][i] + factors[i] * x[column][i]; });
  }
};

/// v, but 0 in each row where A x = d .* x, which for a random x are those with only a diagonal entry.
template <class V>
struct InCoupledRows {
  const V* v;
  const V* d;
  const V* x;
  const V* product;

  RV_KERNEL V operator()(Index i) const {
    return modulus(product[i] - d[i] * x[i]) <= 8 * epsilon<V> * modulus(product[i]) ? V{} : v[i];
  }
};

/// −1 / d, or 0 for a zero.
template <class V>
struct NegatedReciprocal {
  const V* d;

  RV_KERNEL V operator()(Index i) const { return d[i] == V{} ? V{} : V{-1} / d[i]; }
};

/// x .* |d|^(halves / 2), for `halves` from −2 to 2. A zero in d counts as 1.
template <class V>
struct TimesPowerOfModulus {
  const V* x;
  const V* d;
  int halves;

  RV_KERNEL V operator()(Index i) const {
    const RealOf<V> size = d[i] == V{} ? 1 : modulus(d[i]);
    const RealOf<V> factor = halves % 2 != 0 ? std::sqrt(size) : size;
    return halves < 0 ? x[i] / factor : x[i] * factor;
  }
};

}  // namespace resolvent::detail
