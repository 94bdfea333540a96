#pragma once

#include "factor/direct/panels.hpp"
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

/// An error of about 1 in each scaled unknown.
template <class V>
struct DrawError {
  Uniform<V> uniform;
  const StepOrigin* columns;
  V* error;

  RV_KERNEL void operator()(Index i) const {
    error[columns[i].index] = static_cast<V>(widen(uniform(columns[i].index)) * columns[i].scale);
  }
};

/// In the scaled unknowns. A NaN counts as infinite.
template <class V>
struct MeasureError {
  using Sum = Highest<double>;
  const StepOrigin* columns;
  const V* error;

  RV_KERNEL void operator()(Index i, Sum& largest) const {
    const V own = error[columns[i].index];
    largest +=
        {is_finite(own) ? host::magnitude(own) / columns[i].scale : std::numeric_limits<double>::infinity()};
  }
};

}  // namespace resolvent::detail
