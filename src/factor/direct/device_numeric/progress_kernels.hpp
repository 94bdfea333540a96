#pragma once

// What the host needs to know of the fronts.

#include "factor/direct/device_numeric/device_front.hpp"
#include "sparse/csr.hpp"

namespace resolvent::detail {

struct FrontProgress {
  LocalIndex eliminated;
  LocalIndex candidates;
  PivotFailure failure;
  bool has_grown;
  std::int16_t padding = 0;  ///< It is copied with the rest, so it must have a value.
};

struct ListProgress {
  const FrontState* states;
  FrontProgress* progress;

  RV_KERNEL void operator()(Index front) const {
    const FrontState& state = states[front];
    progress[front] = {state.eliminated, state.end_of_candidates - state.eliminated, state.failure,
                       state.has_grown};
  }
};

/// By Sylvester's law, D⁻¹ has as many negative eigenvalues as the matrix. A delayed place holds zero.
template <class S>
struct CountNegativePivots {
  using Sum = Index;
  const InversePivot<S>* pivots;

  RV_KERNEL void operator()(Index k, Sum& negative) const {
    if (pivots[k].partner >= 0) negative += negative_eigenvalues(pivots + k);
  }
};

/// The row and the column of A that each label stands for.
struct ListLabelOrigins {
  const LocalIndex* order;
  const LocalIndex* row_origins;  ///< Null if the rows keep their order.
  const double* row_scales;
  const double* column_scales;
  StepOrigin* rows;
  StepOrigin* columns;

  RV_KERNEL void operator()(Index label) const {
    const LocalIndex column = order[label];
    const LocalIndex row = row_origins != nullptr ? row_origins[column] : column;
    rows[label] = {row_scales[row], row};
    columns[label] = {column_scales[column], column};
  }
};

}  // namespace resolvent::detail
