#pragma once

#include "sparse/split/split_matrix.hpp"

namespace resolvent::detail {

/// Some of a rank's entries, on the host, with global indices.
template <class T>
struct GlobalTriplets {
  std::vector<Index> rows;
  std::vector<Index> columns;
  std::vector<T> values;

  /// Appends a block's entries, row by row. The block has the sizes of A's local or off-rank one.
  void append(const SplitMatrix<T>& a, SparseStorage<T>& block, bool is_local) {
    Backend& backend = block.backend();
    const Pattern& pattern = block.pattern();
    const Index first_row = a.row_layout().first_row();
    const Index first_col = a.column_layout().first_row();
    for (const LocalIndex row : downloaded(backend, entry_rows(backend, pattern).data(), pattern.entries))
      rows.push_back(first_row + row);
    for (const LocalIndex col : downloaded(backend, pattern.columns, pattern.entries))
      columns.push_back(is_local ? first_col + col : a.plan().ghosts().indices[col]);
    const std::vector<T> added = downloaded(backend, block.read_values().data(), pattern.entries);
    values.insert(values.end(), added.begin(), added.end());
  }
};

}  // namespace resolvent::detail
