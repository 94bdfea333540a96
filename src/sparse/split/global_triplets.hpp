#pragma once

#include "sparse/blocks.hpp"

namespace resolvent::detail {

enum class BlockKind { local, off_rank };

/// Where some of a rank's entries are, on the host, by global indices.
struct GlobalPositions {
  std::vector<Index> rows;
  std::vector<Index> columns;

  /// Appends those of one of A's blocks, row by row.
  template <class T>
  void append(const Blocks<T>& a, BlockKind kind) {
    Backend& backend = a.backend();
    const Pattern& pattern = (kind == BlockKind::local ? a.local : a.off_rank)->pattern();
    const Index first_row = a.rows.first_row();
    const Index first_col = a.cols.first_row();
    for (const LocalIndex row : downloaded(backend, entry_rows(backend, pattern).data(), pattern.entries))
      rows.push_back(first_row + row);
    for (const LocalIndex col : downloaded(backend, pattern.columns, pattern.entries))
      columns.push_back(kind == BlockKind::local ? first_col + col : a.ghosts()[col]);
  }
};

/// The same, with their values.
template <class T>
struct GlobalTriplets : GlobalPositions {
  std::vector<T> values;

  void append(const Blocks<T>& a, BlockKind kind) {
    GlobalPositions::append(a, kind);
    const SparseStorage<T>& block = *(kind == BlockKind::local ? a.local : a.off_rank);
    const std::vector<T> added =
        downloaded(block.backend(), block.read_values().data(), block.columns().size());
    values.insert(values.end(), added.begin(), added.end());
  }
};

}  // namespace resolvent::detail
