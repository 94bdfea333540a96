#pragma once

// The kernels that move, change and measure the values of a sparse matrix.

#include "sparse/pattern/pattern_kernels.hpp"
#include "vector/operator.hpp"

namespace resolvent::detail {

/// For entries that have one origin each.
template <class V>
struct GatherOrigin {
  const Index* origins;
  const V* source;
  bool conjugate;

  RV_KERNEL V operator()(Index k) const {
    const V value = source[origins[k]];
    return conjugate ? conj(value) : value;
  }
};

template <class V>
struct SumOrigins {
  Origins origins;
  const V* source;
  bool adds;
  V* target;

  RV_KERNEL void operator()(Index k) const {
    Index j = origins.begin(k);
    const Index end = origins.end(k);
    V sum = source[origins[j]];
    RV_ROLLED
    while (++j < end) sum += source[origins[j]];
    target[k] = adds ? target[k] + sum : sum;
  }
};

/// One operand of a sum of matrices. Its origins are [first, first + entries). It is not read if it has no
/// values.
template <class V>
struct Summand {
  V coefficient;
  const V* values;
  Index first;
  Index entries;

  RV_KERNEL V at(const Origins& origins, Index k) const {
    V sum{};
    bool found = false;
    for (Index j = origins.begin(k), end = origins.end(k); j < end && values != nullptr; ++j) {
      const Index own = origins[j] - first;
      if (own < 0 || own >= entries) continue;
      sum += values[own];
      found = true;
    }
    return found ? unfused_product(coefficient, sum) : sum;
  }
};

template <class V>
struct AddSummands {
  Origins origins;
  Summand<V> a;
  Summand<V> b;
  V* target;

  RV_KERNEL void operator()(Index k) const { target[k] = a.at(origins, k) + b.at(origins, k); }
};

/// For a union that is the first pattern: each entry's first origin takes the second matrix's part.
template <class V>
struct AddToFirstOrigin {
  Origins origins;
  Summand<V> added;
  V* values;

  RV_KERNEL void operator()(Index k) const { values[origins[origins.begin(k)]] += added.at(origins, k); }
};

template <class V>
struct ScaleByIndex {
  const V* values;
  const LocalIndex* indices;
  const V* factors;

  RV_KERNEL V operator()(Index k) const { return factors[indices[k]] * values[k]; }
};

template <class V>
struct ModulusOfValue {
  const V* values;
  RV_KERNEL double operator()(Index k) const { return modulus(widen(values[k])); }
};

/// What a(j, i) is compared with: a(i, j), its conjugate, or its negative.
enum class Reflection { plain, conjugated, negated };

/// The largest |a(i, j) − a(j, i)| and the largest |a(i, j)|, of a sorted square matrix.
template <class V>
struct MeasureAsymmetry {
  static constexpr int occupancy = 4;

  struct Sum {
    double difference = 0;  ///< Once a NaN is met, it stays.
    double size = 0;

    RV_KERNEL Sum& operator+=(const Sum& other) {
      if (other.difference > difference || std::isnan(other.difference)) difference = other.difference;
      if (other.size > size) size = other.size;
      return *this;
    }
  };

  Csr<V> matrix;
  const LocalIndex* rows;
  Reflection reflection;

  RV_KERNEL void operator()(Index k, Sum& largest) const {
    const Index place = find_entry(matrix, matrix.columns[k], rows[k], true);
    const auto own = widen(matrix.values[k]);
    const auto opposite = widen(place != no_entry ? matrix.values[place] : V{});
    const auto difference = reflection == Reflection::negated      ? own + opposite
                            : reflection == Reflection::conjugated ? own - conj(opposite)
                                                                   : own - opposite;
    largest += Sum{modulus(difference), modulus(own)};
  }
};

/// y[rows[i]] += sums[i], in each column.
template <class V>
struct AddToRows {
  Index count;
  const LocalIndex* rows;
  Columns<const V> sums;
  Columns<V> y;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    team.for_each(count, [&](Index i) { y[team.column()][rows[i]] += sums[team.column()][i]; });
  }
};

}  // namespace resolvent::detail
