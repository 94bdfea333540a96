#pragma once

#include "sparse/csr.hpp"

namespace resolvent::detail {

/// The offsets at which a block's rows are one row.
struct OffsetOfBlockRow {
  Pattern matrix;
  int size;
  RV_KERNEL Index operator()(Index block) const { return matrix.begin(block * size); }
};

struct BlockOfUnknown {
  int size;
  RV_KERNEL LocalIndex operator()(Index unknown) const { return static_cast<LocalIndex>(unknown) / size; }
};

/// The pattern that has a dense block for each entry of a graph.
struct DenseBlockPattern {
  Pattern graph;
  int size;

  /// For each row and the end.
  RV_KERNEL Index operator()(Index row) const {
    const Index block = static_cast<int>(row) / size;
    return size * (size * graph.begin(block) + (row - block * size) * graph.length(block));
  }
};

struct ListBlockColumns {
  DenseBlockPattern pattern;
  LocalIndex* columns;

  RV_KERNEL void operator()(Index row) const {
    const Index block = static_cast<int>(row) / pattern.size;
    Index next = pattern(row);
    for (Index k = pattern.graph.begin(block), end = pattern.graph.end(block); k < end; ++k) {
      for (int j = 0; j < pattern.size; ++j) columns[next++] = pattern.graph.columns[k] * pattern.size + j;
    }
  }
};

/// Adds a row of D⁻¹A to the zeros on that pattern. The inverses are kept as DiagonalBlocks keeps them.
template <class V>
struct ScaleBlockRows {
  static constexpr int occupancy = 2;  // Each thread walks its own rows, whose cache lines must stay in L1.
  Csr<V> matrix;
  const V* inverses;
  DenseBlockPattern pattern;
  V* values;

  RV_KERNEL void operator()(Index row) const {
    const int size = pattern.size;
    const Index block = static_cast<int>(row) / size;
    V* scaled = values + pattern(row);
    for (int j = 0; j < size; ++j) {
      const V factor = inverses[j * matrix.rows + row];
      for (Index k = matrix.begin(block * size + j), end = matrix.end(block * size + j); k < end; ++k) {
        const LocalIndex col = matrix.columns[k];
        const Index place = find_entry(pattern.graph, block, col / size) - pattern.graph.begin(block);
        scaled[place * size + col % size] += factor * matrix.values[k];
      }
    }
  }
};

}  // namespace resolvent::detail
