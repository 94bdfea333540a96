#pragma once

// Moves rows of distributed matrices between ranks, for one use. What stays on its rank stays on the device;
// the rest passes through the host. Call these inside together().

#include "resolvent/dense_matrix.hpp"

namespace resolvent::detail {

struct RowRange {
  Index first = 0;
  Index count = 0;

  Index end() const { return first + count; }
};

inline RowRange rows_of_rank(const RowLayout& layout, int rank) {
  return {layout.first_row_of(rank), layout.first_row_of(rank + 1) - layout.first_row_of(rank)};
}

inline RowRange own_range(const RowLayout& layout) { return {layout.first_row(), layout.local_rows()}; }

/// The rows that are in both.
inline RowRange common_rows(RowRange a, RowRange b) {
  const Index first = std::max(a.first, b.first);
  return {first, std::max<Index>(std::min(a.end(), b.end()) - first, 0)};
}

/// A view of some rows of a local matrix, whose row 0 counts as `origin`.
template <class Matrix>
auto view_of_rows(Matrix&& part, RowRange rows, Index origin = 0) {
  return part.view(rows.count > 0 ? rows.first - origin : 0, 0, rows.count, part.cols());
}

/// Fills `out`, which is local, with the rows of form(X) from `first` on. Each rank may ask for others. X is
/// distributed in the context, in any layout, or is a local matrix that every rank holds whole. Collective.
template <class T>
void fetch_rows(const Context& context, const DenseMatrix<T>& x, Form form, Index first, DenseMatrix<T>& out);

/// The same, into a new matrix that is bound as X is.
template <class T>
DenseMatrix<T> fetched_rows(const Context& context, const DenseMatrix<T>& x, Form form, RowRange rows);

/// Throws InputError unless the operand belongs to the context, or to its local().
void require_shared_or_whole(const char* operation, const Context& context, const Context& operands);

/// Throws AccessError if the two share entries. For work in several steps, which no one Operation sees.
void require_apart(const char* operation, const Window& output, const Window& input);

}  // namespace resolvent::detail
