#pragma once

#include "factor/direct/pivot_tests.hpp"
#include "ordering/refusals.hpp"

namespace resolvent::detail::host {

/// Throws FactorisationError for a row or a column of the matrix.
[[noreturn]] inline void refuse_pivot(Symmetry symmetry, PivotFailure failure, Index index) {
  const char* name = name_of(symmetry);
  if (failure == PivotFailure::overflow) refuse_overflow(name, index);
  if (failure == PivotFailure::sign_change)
    refuse(name, "the matrix is not definite: the pivots change sign in row", Cause::not_positive_definite,
           index);
  if (failure == PivotFailure::zero_pivot)
    refuse(name, "the matrix is singular or indefinite: the pivot is zero in row", Cause::zero_pivot, index);
  refuse(name, "the matrix is singular: there is no pivot for column", Cause::zero_pivot, index);
}

}  // namespace resolvent::detail::host
