#pragma once

#include "core/in_turn.hpp"
#include "sparse/derived/dense_blocks.hpp"
#include "sparse/for_each_row.hpp"

namespace resolvent::detail {

/// For each block row, and the end. It sets `has_misfit` if some row's length does not fit.
struct FindBlockOffsets {
  Pattern pattern;
  BlockShape shape;
  Index* offsets;
  Index* has_misfit;

  RV_KERNEL void operator()(Index node) const {
    const Index row = node * shape.rows;
    offsets[node] = pattern.offsets[row] / (shape.rows * shape.cols);
    bool fits = static_cast<int>(pattern.length(row)) % shape.cols == 0;
    for (int other = 1; other < shape.rows; ++other)
      fits &= pattern.length(row + other) == pattern.length(row);
    if (!fits) publish(has_misfit, Index{1});
  }
};

/// It sets `has_misfit` if some block has other columns than it should. Whatever the offsets, it reads only
/// entries of the pattern.
struct FindBlockColumns {
  static constexpr int entries_per_lane = 2;
  static constexpr LocalIndex misfit = -1;
  using Sum = NoResult;
  const LocalIndex* columns;
  Pattern graph;
  BlockShape shape;
  LocalIndex* block_columns;
  Index* has_misfit;

  RV_KERNEL static bool skips(Index /*node*/) { return false; }
  RV_KERNEL LocalIndex load(Index node, Index k) const {
    const BlockPlace place = BlockPlace::of(graph, shape, node, k);
    const LocalIndex block = columns[place.first] / shape.cols;
    LocalIndex differences = 0;
    for (int i = 0; i < shape.rows; ++i) {
      for (int j = 0; j < shape.cols; ++j) differences |= columns[place(i, j)] ^ (block * shape.cols + j);
    }
    return differences == 0 ? block : LocalIndex{misfit};
  }
  RV_KERNEL void add(Index /*node*/, Index k, LocalIndex block, Sum& /*sum*/) const {
    block_columns[k] = block;
    if (block == misfit) publish(has_misfit, Index{1});
  }
  RV_KERNEL static void finish(Index /*node*/, Sum /*sum*/) {}
};

/// A warp writes one block row.
struct ExpandBlocks {
  Pattern graph;
  BlockShape shape;
  Index* offsets;
  LocalIndex* columns;

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, Index node) const {
    const Index begin = graph.offsets[node];
    const BlockPlace place = BlockPlace::of(graph, shape, node, begin);
    warp.each([&](int lane) {
      for (int j = lane; j < place.row_length; j += warp_size) {
        const LocalIndex column = graph.columns[begin + j / shape.cols] * shape.cols + j % shape.cols;
        for (int i = 0; i < shape.rows; ++i) columns[place(i, j)] = column;
      }
      for (int i = lane; i < shape.rows; i += warp_size) offsets[node * shape.rows + i + 1] = place(i + 1, 0);
    });
  }
};

}  // namespace resolvent::detail
