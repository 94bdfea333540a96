#pragma once

#include "precondition/small_solve.hpp"
#include "sparse/csr.hpp"
#include "vector/operator.hpp"

namespace resolvent::detail {

/// One thread inverts each block, so they must be small.
inline constexpr Index largest_variable_block = 128;

/// Dense blocks on a diagonal, one after another, each by columns.
struct VariableBlocks {
  const Index* starts_before;  ///< For each row and the end, how many blocks start before it.
  const Index* first_rows;     ///< For each block and the end.
  const Index* first_entries;  ///< Likewise.

  RV_KERNEL Index block_of(Index row) const { return starts_before[row + 1] - 1; }
  RV_KERNEL int size_of(Index block) const {
    return static_cast<int>(first_rows[block + 1] - first_rows[block]);
  }
};

/// 1 where a row's columns differ from those of the row before, and often enough in a long run of equal rows.
struct MarkNewPattern {
  static constexpr Index long_run = largest_variable_block / 2;
  Pattern pattern;

  RV_KERNEL bool repeats(Index row) const {
    if (row == 0 || pattern.length(row) != pattern.length(row - 1)) return false;
    const Index length = pattern.length(row);
    for (Index k = pattern.begin(row), end = pattern.end(row); k < end; ++k) {
      if (pattern.columns[k] != pattern.columns[k - length]) return false;
    }
    return true;
  }

  RV_KERNEL Index operator()(Index row) const {
    if (!repeats(row)) return 1;
    if (row % long_run != 0) return 0;
    for (Index earlier = row - long_run + 1; earlier < row; ++earlier) {
      if (!repeats(earlier)) return 0;
    }
    return 1;
  }
};

/// For each row and the end.
struct ListFirstRows {
  Index rows;
  const Index* starts_before;
  Index* first_rows;

  RV_KERNEL void operator()(Index row) const {
    if (row == rows || starts_before[row + 1] > starts_before[row]) first_rows[starts_before[row]] = row;
  }
};

struct CountBlockEntries {
  VariableBlocks blocks;
  RV_KERNEL Index operator()(Index block) const {
    return Index{blocks.size_of(block)} * blocks.size_of(block);
  }
};

/// Finds the first row of the first singular block.
template <class V>
struct InvertVariableBlocks {
  static constexpr int occupancy = 4;
  using Sum = FirstIndex;
  Csr<V> matrix;
  VariableBlocks blocks;
  V* work;  ///< Zero, as are the inverses.
  V* inverses;

  RV_KERNEL void operator()(Index block, Sum& singular) const {
    const Index first = blocks.first_rows[block];
    const int size = blocks.size_of(block);
    const SmallMatrix<V> a{work + blocks.first_entries[block], size, size};
    const SmallMatrix<V> inverse{inverses + blocks.first_entries[block], size, size};
    singular.note(first, !invert_diagonal_block(matrix, first, a, inverse));
  }
};

template <class V>
struct MultiplyVariableBlocks {
  static constexpr int occupancy = 4;
  Index rows;
  VariableBlocks blocks;
  const V* entries;
  bool is_adjoint;
  Columns<const V> x;
  Columns<V> y;
  StopFlags stopped;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    if (stopped[team.column()]) return;
    team.for_each(rows, [&](Index row) {
      const Index block = blocks.block_of(row);
      const Index first = blocks.first_rows[block];
      const int size = blocks.size_of(block);
      const SmallMatrix<const V> a{entries + blocks.first_entries[block], size, size};
      const auto own = static_cast<int>(row - first);
      V sum{};
      for (int j = 0; j < size; ++j)
        sum += (is_adjoint ? conj(a(j, own)) : a(own, j)) * x[team.column()][first + j];
      y[team.column()][row] = sum;
    });
  }
};

}  // namespace resolvent::detail
