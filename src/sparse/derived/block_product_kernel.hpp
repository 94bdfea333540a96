#pragma once

// The values of C = A B on the GPU, where all three are made of dense blocks.

#include "sparse/derived/matrix_product.hpp"

namespace resolvent::detail {

/// A warp has up to three rows of one of C's block rows, and a share of its blocks. It adds up a window of
/// those in scratch memory, and takes A's blocks one at a time. Each lane takes a column of B's block row,
/// and finds its place in C once for nine terms.
template <class V>
struct MultiplyBlockRows {
  static constexpr int occupancy = sizeof(V) > 8 ? 2 : 3;
  static constexpr int room = 128 * warp_size / sizeof(V);
  static constexpr int most_blocks = 4 * warp_size;
  static constexpr int tile = 3;
  static_assert(tile * ProductBlocks::widest <= room);

  Csr<V> a;
  Csr<V> b;
  Pattern c;
  ProductBlocks blocks;
  int tiles;          ///< In the height of a block.
  int shares;         ///< Of a block row.
  int widest_window;  ///< In blocks.
  V* values;

  /// Part of a row. The same part of the next row lies `step` further on.
  struct Span {
    Index first = 0;
    int length = 0;
    int step = 0;

    RV_KERNEL static Span of(const Pattern& pattern, Index row) {
      const auto length = static_cast<int>(pattern.offsets[row + 1] - pattern.offsets[row]);
      return {pattern.offsets[row], length, length};
    }
  };

  struct Window {
    V* sums;                   ///< Row after row.
    const LocalIndex* starts;  ///< The first column of each block.
    int count;                 ///< Of blocks.
    int height;
    bool is_whole_row;
  };

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, Index index) const {
    const auto share = static_cast<int>(index % shares);
    const auto part = static_cast<int>(index / shares);
    const int top = part % tiles * tile;
    const Index row = Index{part / tiles} * blocks.rows + top;
    const int height = std::min(blocks.rows - top, int{tile});
    const Span own = Span::of(c, row);
    const int all = own.length / blocks.cols;
    const int each = (all + shares - 1) / shares;

    auto sums = warp.template scratch<V, room>();
    auto starts = warp.template scratch<LocalIndex, most_blocks>();
    for (int next = share * each, end = std::min(next + each, all); next < end; next += widest_window) {
      const int count = std::min(end - next, widest_window);
      const int width = count * blocks.cols;
      const Index first = own.first + next * blocks.cols;
      warp.each([&](int lane) {
        for (int k = lane; k < count; k += warp_size) starts[k] = c.columns[first + k * blocks.cols];
        for (int k = lane; k < height * width; k += warp_size) sums[k] = V{};
      });
      warp.sync();
      add_blocks(warp, Span::of(a, row), {&sums[0], &starts[0], count, height, count == all});
      warp.each([&](int lane) {
        for (int i = 0; i < height; ++i) {
          for (int k = lane; k < width; k += warp_size)
            values[first + Index{i} * own.step + k] = sums[i * width + k];
        }
      });
      warp.sync();
    }
  }

  template <class Warp>
  RV_KERNEL void add_blocks(Warp warp, Span of_a, const Window& window) const {
    for (int first = 0; first < of_a.length; first += warp_size * blocks.inner) {
      auto rows_of_b = warp.template per_lane<Span>();
      warp.each([&](int lane) {
        if (const int k = first + lane * blocks.inner; k < of_a.length)
          rows_of_b[lane] = within(window, Span::of(b, a.columns[of_a.first + k]));
      });
      LaneMask left = warp.ballot([&](int lane) { return rows_of_b[lane].length > 0; });
      for (; left != 0; left &= left - 1) {
        const Span of_b = warp.broadcast(rows_of_b, first_lane(left));
        const V* block = a.values + of_a.first + first + first_lane(left) * blocks.inner;
        warp.each([&](int lane) {
          RV_ROLLED
          for (int q = 0; q < blocks.inner; q += tile) add_tile(block + q, of_a.step, q, of_b, window, lane);
        });
        warp.sync();
      }
    }
  }

  RV_KERNEL Span within(const Window& window, Span row) const {
    if (window.is_whole_row) return row;
    const Index end = row.first + row.length;
    const Index first = lower_bound(b.columns, row.first, end, window.starts[0]);
    const Index last = lower_bound(b.columns, first, end, window.starts[window.count - 1] + blocks.cols);
    return {first, static_cast<int>(last - first), row.step};
  }

  /// Adds the product of a tile of A, whose rows are `step` apart, and the lane's columns of B from row q on.
  /// A load beyond the block repeats another.
  RV_KERNEL void add_tile(const V* corner, int step, int q, Span of_b, const Window& window, int lane) const {
    const int depth = std::min(blocks.inner - q, int{tile});
    Sums<V, tile * tile> factors;
    RV_UNROLL
    for (int i = 0; i < tile; ++i) {
      const V* row = corner + Index{i < window.height ? i : 0} * step;
      RV_UNROLL
      for (int k = 0; k < tile; ++k) factors[i * tile + k] = row[k < depth ? k : 0];
    }
    RV_ROLLED
    for (int j = lane; j < of_b.length; j += warp_size) {
      const V* column = b.values + of_b.first + Index{q} * of_b.step + j;
      Sums<V, tile> inputs;
      RV_UNROLL
      for (int k = 0; k < tile; ++k) inputs[k] = column[Index{k < depth ? k : 0} * of_b.step];
      V* sums = window.sums + place_of(b.columns[of_b.first + j], window);
      RV_UNROLL
      for (int i = 0; i < tile; ++i) {
        if (i >= window.height) continue;
        V sum = sums[i * window.count * blocks.cols];
        RV_UNROLL
        for (int k = 0; k < tile; ++k) {
          if (k < depth) sum += unfused_product(factors[i * tile + k], inputs[k]);
        }
        sums[i * window.count * blocks.cols] = sum;
      }
    }
  }

  RV_KERNEL int place_of(LocalIndex column, const Window& window) const {
    int block = 0;
    for (int left = window.count; left > 1; left -= left / 2)
      block += window.starts[block + left / 2] <= column ? left / 2 : 0;
    return block * blocks.cols + column - window.starts[block];
  }
};

}  // namespace resolvent::detail
