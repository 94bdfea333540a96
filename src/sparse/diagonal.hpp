#pragma once

#include "core/in_turn.hpp"
#include "sparse/for_each_row.hpp"

namespace resolvent::detail {

/// Rows may be unsorted or repeat a column, so all of a row is searched.
template <class V>
struct FindDiagonal {
  static constexpr int entries_per_lane = 8;
  using Sum = V;

  Csr<V> matrix;
  V* diagonal;
  int* has_diagonal_rows;

  RV_KERNEL static bool skips(Index /*row*/) { return false; }
  RV_KERNEL LocalIndex load(Index /*row*/, Index k) const { return matrix.columns[k]; }
  RV_KERNEL void add(Index row, Index k, LocalIndex column, Sum& sum) const {
    if (column == row) sum += matrix.values[k];
  }

  /// A row's first entry nearly always ends the search, so it reads hardly any more memory.
  RV_KERNEL void finish(Index row, V entry) const {
    diagonal[row] = entry;
    if (has_diagonal_rows == nullptr || entry == V{}) return;
    for (Index k = matrix.begin(row), end = matrix.end(row); k < end; ++k) {
      if (matrix.columns[k] != row && matrix.values[k] != V{}) return;
    }
    publish(has_diagonal_rows, 1);
  }
};

/// Writes entry (i, i) for each i below the smaller dimension. A flag that is given is set to 1 if some row
/// has no other entries but zeros.
template <class V>
void extract_diagonal(Backend& backend, Csr<V> matrix, V* diagonal, int* has_diagonal_rows = nullptr) {
  matrix.rows = std::min(matrix.rows, matrix.cols);
  for_each_row_in_pieces(backend, matrix, FindDiagonal<V>{matrix, diagonal, has_diagonal_rows});
}

}  // namespace resolvent::detail
