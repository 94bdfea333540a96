#pragma once

// Finds the constraint rows of a saddle point [A Bᴴ; ±B ∓C], in any order of the unknowns.

#include "compose/fieldsplit/detection_kernels.hpp"
#include "operator/matrix_source.hpp"

namespace resolvent::detail {

struct DetectedConstraints {
  Buffer<int> labels;  ///< 1 for a constraint, else 0.
  std::string_view evidence;
};

/// They have a diagonal that is zero or has the rarer sign; or, failing that, skew couplings to the other
/// rows. If it prefers zeros and there are any, only those count, as in PETSc. Collective.
template <class T>
std::optional<DetectedConstraints> detect_constraints(MatrixSource<T>& matrix, bool prefers_zeros);

/// Over all ranks.
template <class T>
SignCounts count_diagonal_signs(MatrixSource<T>& matrix);

}  // namespace resolvent::detail
