#pragma once

// The size of a Cholesky factor, found from the elimination tree without storing it.

#include "ordering/pattern.hpp"

namespace resolvent::detail::host {

/// Sums over the columns of L.
struct ColumnCounts {
  double entries = 0;
  double squares = 0;  ///< Of the columns' lengths: about the operations that L takes.
};

/// For the pattern of A + Aᵀ. The time is that of counting, which stops once the entries pass the limit.
ColumnCounts count_symmetric_fill(PatternView pattern, const Order& order, double limit);

/// For that of AᵀA, without A's dense rows. Whichever rows are LU's pivots, L and U each fit in it (George
/// and Ng).
ColumnCounts count_pivoted_fill(PatternView pattern, const Order& order, double limit);

}  // namespace resolvent::detail::host
