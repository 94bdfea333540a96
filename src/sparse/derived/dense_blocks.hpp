#pragma once

// Patterns made of dense blocks, as those of systems of equations are. The rows of a block row have the same
// columns, which come in aligned runs. Work on the graph of the blocks is less by a block's size.

#include <optional>

#include "core/buffer.hpp"
#include "sparse/csr.hpp"

namespace resolvent::detail {

struct BlockShape {
  int rows = 1;
  int cols = 1;
};

/// Where a block's entries lie among those of the CSR matrix.
struct BlockPlace {
  Index first = 0;
  Index row_length = 0;

  /// Of entry k of the graph, which is in row `node`.
  RV_KERNEL static BlockPlace of(const Pattern& graph, BlockShape shape, Index node, Index k) {
    const Index begin = graph.offsets[node];
    return {(begin * shape.rows + k - begin) * shape.cols, (graph.offsets[node + 1] - begin) * shape.cols};
  }

  RV_KERNEL Index operator()(int row, int column) const { return first + row * row_length + column; }
};

/// A pattern with an entry for each block, in the same order.
struct BlockGraph {
  /// Nothing unless the pattern is made of such blocks. Blocks.
  static std::optional<BlockGraph> of(Backend& backend, const Pattern& pattern, BlockShape shape);

  Buffer<Index> offsets;
  Buffer<LocalIndex> columns;
  Pattern pattern;
};

/// Writes the pattern that has a block for each entry of the graph.
void expand_blocks(Backend& backend, const Pattern& graph, BlockShape shape, Index* offsets,
                   LocalIndex* columns);

}  // namespace resolvent::detail
