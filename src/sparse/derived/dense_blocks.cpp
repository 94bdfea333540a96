#include "sparse/derived/dense_blocks.hpp"

#include "core/algorithms.hpp"
#include "sparse/derived/dense_blocks_kernels.hpp"

namespace resolvent::detail {

std::optional<BlockGraph> BlockGraph::of(Backend& backend, const Pattern& pattern, BlockShape shape) {
  const int size = shape.rows * shape.cols;
  if (pattern.entries == 0 || pattern.entries % size != 0 || pattern.rows % shape.rows != 0 ||
      pattern.cols % shape.cols != 0)
    return std::nullopt;
  const Timed timed(backend, "sparse graph of blocks");
  const Index nodes = pattern.rows / shape.rows;
  Buffer<Index> offsets(backend, nodes + 1);

  Buffer<LocalIndex> columns(backend, pattern.entries / size);
  const Pattern graph{nodes, pattern.cols / shape.cols, columns.size(), offsets.data(), columns.data()};
  const Buffer<Index> has_misfit(backend, 1);
  has_misfit.zero();
  for_each(backend, nodes + 1, FindBlockOffsets{pattern, shape, offsets.data(), has_misfit.data()});
  for_each_row(backend, graph,
               FindBlockColumns{pattern.columns, graph, shape, columns.data(), has_misfit.data()});
  if (read_back(backend, has_misfit.data()) != 0) return std::nullopt;
  return BlockGraph{std::move(offsets), std::move(columns), graph};
}

// NOLINTNEXTLINE(*-non-const-parameter)
void expand_blocks(Backend& backend, const Pattern& graph, BlockShape shape, Index* offsets,
                   LocalIndex* columns) {
  backend.zero(offsets, {.bytes = sizeof(Index)});
  for_each_warp(backend, graph.rows, ExpandBlocks{graph, shape, offsets, columns});
}

}  // namespace resolvent::detail
