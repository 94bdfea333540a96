#pragma once

#include "factor/direct/symmetry.hpp"
#include "sparse/for_each_row.hpp"
#include "vector/operator.hpp"
#include "vector/random.hpp"

namespace resolvent::detail {

/// r = b − A x, summed in double precision. With no b it is 0.
template <class V>
struct RefinementResidual {
  using Sum = Wide<V>;
  const LocalIndex* columns;
  const Index* origins;  ///< Of each entry among the values, or null if they are in order.
  const V* values;
  bool conjugates;
  const V* b;
  const V* x;
  V* r;

  RV_KERNEL bool skips(Index /*row*/) const { return false; }
  RV_KERNEL Sum load(Index /*row*/, Index k) const {
    const V value = values[origins != nullptr ? origins[k] : k];
    return widen(conjugates ? conj(value) : value) * widen(x[columns[k]]);
  }
  RV_KERNEL void add(Index /*row*/, Index /*k*/, Sum term, Sum& sum) const { sum += term; }
  RV_KERNEL void finish(Index row, Sum sum) const {
    r[row] = static_cast<V>((b != nullptr ? widen(b[row]) : Sum{}) - sum);
  }
};

template <class V>
struct AddCorrection {
  const V* correction;
  V* x;
  StopFlags stopped;
  int column;

  RV_KERNEL void operator()(Index i) const {
    if (!stopped[column]) x[i] += correction[i];
  }
};

template <class V>
struct DrawError {
  Uniform<V> uniform;
  V* error;

  RV_KERNEL void operator()(Index i) const { error[i] = uniform(i); }
};

/// A NaN counts as infinite.
template <class V>
struct MeasureError {
  using Sum = Highest<double>;
  const V* error;

  RV_KERNEL void operator()(Index i, Sum& largest) const {
    largest += {is_finite(error[i]) ? host::magnitude(error[i]) : std::numeric_limits<double>::infinity()};
  }
};

}  // namespace resolvent::detail
