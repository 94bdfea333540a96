#pragma once

#include "sparse/csr.hpp"

namespace resolvent::detail {

/// Signs that the finest matrix needs more than the plain algorithm. Each remedy costs passes, which other
/// matrices are spared.
struct MatrixFeatures {
  /// Many rows add up to 0, and have a large coupling with the diagonal's sign. Stretched cells, rotated
  /// anisotropy and quadratic elements give such rows.
  bool has_positive_couplings = false;
  /// A few rows or columns are far longer than the rest. The long tail of a power-law graph does not count.
  bool has_dense_rows = false;
  /// The diagonal entries of a node differ widely.
  bool has_uneven_fields = false;
  /// Rows add up to far less than 0, so a constant is not the near-null vector.
  bool has_negative_sums = false;
  /// The diagonal spans enough for some entries to be penalties.
  bool has_wide_range = false;
  /// The rows with a zero diagonal are all dense, and as many as hold the mean motion of a solid or two.
  bool has_constraints_of_a_solid = false;
};

/// A longer row is dense.
inline Index longest_sparse_row(Index rows, Index entries) {
  constexpr Index times_the_mean = 16;
  return times_the_mean * ceil_div(entries, rows > 0 ? rows : 1);
}

}  // namespace resolvent::detail
