#pragma once

#include "io/contents.hpp"
#include "resolvent/row_layout.hpp"

namespace resolvent::detail {

/// Gives each rank its rows of what the first holds, in the same order. Triplets keep their global rows. The
/// other ranks' arguments are empty. Collective.
template <Scalar T>
Contents<T> deal_rows(Contents<T> whole, const RowLayout& rows);

/// An object of one row, as one column.
template <Scalar T>
Contents<T> as_column(Contents<T> row);

}  // namespace resolvent::detail
