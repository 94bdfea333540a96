#pragma once

// The kernels of the operations that write to a vector.

#include "backend/grid.hpp"
#include "core/scalar.hpp"

namespace resolvent::detail::updates {

/// Σ coefficients[k] vectors[k][i] over the first `count` of Width terms. The others are loaded all the same,
/// and must repeat one of the first: with no branch, all loads are in flight together.
template <class V, int Width>
struct Combination {
  /// The widths are 2ᵖ + 1, and fewer terms than this go to the width before.
  static constexpr int least_count = Width / 2 + 2;
  V coefficients[Width];    // NOLINT(*-c-arrays): std::array's members are not GPU code.
  const V* vectors[Width];  // NOLINT(*-c-arrays)
  int count;

  RV_KERNEL V operator()(Index i) const {
    V sum = coefficients[0] * vectors[0][i];
    RV_UNROLL
    for (int k = 1; k < Width; ++k) {
      const V longer = sum + coefficients[k] * vectors[k][i];
      sum = k < least_count || k < count ? longer : sum;
    }
    return sum;
  }
};

/// One entry a thread, where generate() would take several and run out of registers.
template <class V, int Width>
struct WideCombination {
  static constexpr int occupancy = 4;
  V* out;
  Combination<V, Width> combination;
  RV_KERNEL void operator()(Index i) const { out[i] = combination(i); }
};

template <class V>
struct Shifted {
  V alpha;
  const V* x;
  RV_KERNEL V operator()(Index i) const { return x[i] + alpha; }
};

template <class V>
struct Conjugated {
  const V* x;
  RV_KERNEL V operator()(Index i) const { return conj(x[i]); }
};

template <class V>
struct Product {
  const V* x;
  const V* y;
  RV_KERNEL V operator()(Index i) const { return x[i] * y[i]; }
};

template <class V>
struct Gathered {
  const V* x;
  const Index* indices;
  RV_KERNEL V operator()(Index k) const { return x[indices[k]]; }
};

// The rest are staged.

template <class First, class Second = First>
struct Pair {
  First first;
  Second second;
};

/// Unlike a Pair, it is batched as its parts are: see the end of this file.
template <class V>
struct Swapped : Pair<V> {};

template <class V>
struct Swap {
  V* x;
  V* y;
  RV_KERNEL Swapped<V> load(Index i) const { return {{x[i], y[i]}}; }
  RV_KERNEL void operator()(Index i, Pair<V> old) const {
    x[i] = old.second;
    y[i] = old.first;
  }
};

template <class V>
struct Divide {
  V* quotient;
  const V* x;
  const V* y;
  RV_KERNEL Pair<V> load(Index i) const { return {x[i], y[i]}; }
  RV_KERNEL void operator()(Index i, Pair<V> values) const { quotient[i] = values.first / values.second; }
};

template <class V>
struct Invert {
  V* x;
  RV_KERNEL V load(Index i) const { return x[i]; }
  RV_KERNEL void operator()(Index i, V value) const {
    // A zero becomes 0 / 1. A choice between two complex results would not vectorise.
    const RealOf<V> is_zero = value == V{0} ? 1 : 0;
    x[i] = V{1 - is_zero} / (value + V{is_zero});
  }
};

template <class V>
struct TakeModulus {
  V* x;
  RV_KERNEL V load(Index i) const { return x[i]; }
  RV_KERNEL void operator()(Index i, V value) const { x[i] = modulus(value); }
};

/// y[indices[k]] = x[k], or += if it adds. The indices must be distinct.
template <class V, bool Adds>
struct Scatter {
  V* y;
  const V* x;
  const Index* indices;

  RV_KERNEL Pair<Index, V> load(Index k) const {
    const Index i = indices[k];
    return {i, Adds ? y[i] + x[k] : x[k]};
  }
  RV_KERNEL void operator()(Index /*k*/, Pair<Index, V> entry) const { y[entry.first] = entry.second; }
};

}  // namespace resolvent::detail::updates

namespace resolvent::detail {

template <class V>
inline constexpr int generate_batch<updates::Swapped<V>> = generate_batch<V>;

}  // namespace resolvent::detail
