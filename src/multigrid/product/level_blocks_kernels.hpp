#pragma once

#include "multigrid/product/level_blocks.hpp"
#include "sparse/for_each_row.hpp"

namespace resolvent::detail {

/// The values of square blocks, in planes. A plane has 16 bytes of every block, so that a lane loads its own
/// block in a few wide loads, and neighbouring lanes read neighbouring bytes. What is left comes last.
template <class V, int Size>
struct BlockPlanes {
  static constexpr int pack_size = 16 / sizeof(V);
  static constexpr int planes = Size * Size / pack_size;
  static constexpr bool has_rest = planes * pack_size < Size * Size;
  static_assert(Size * Size - planes * pack_size <= 1);
  using Block = Sums<V, Size * Size>;

  struct alignas(16) Pack {
    Sums<V, pack_size> values;
  };

  V* memory;
  Index blocks;

  RV_KERNEL Pack& pack(int plane, Index k) const {
    return reinterpret_cast<Pack*>(memory)[plane * blocks + k];
  }
  RV_KERNEL V& rest(Index k) const { return memory[planes * pack_size * blocks + k]; }

  RV_KERNEL Block load(Index k) const {
    Block block;
    RV_UNROLL
    for (int plane = 0; plane < planes; ++plane) {
      const Pack loaded = pack(plane, k);
      RV_UNROLL
      for (int e = 0; e < pack_size; ++e) block[plane * pack_size + e] = loaded.values[e];
    }
    if constexpr (has_rest) block[Size * Size - 1] = rest(k);
    return block;
  }

  RV_KERNEL void store(Index k, const Block& block) const {
    RV_UNROLL
    for (int plane = 0; plane < planes; ++plane) {
      Pack stored;
      RV_UNROLL
      for (int e = 0; e < pack_size; ++e) stored.values[e] = block[plane * pack_size + e];
      pack(plane, k) = stored;
    }
    if constexpr (has_rest) rest(k) = block[Size * Size - 1];
  }
};

template <class V, int Size>
struct CopyToPlanes {
  static constexpr int entries_per_lane = sizeof(V) > 4 ? 1 : 2;
  using Sum = NoResult;
  using Block = typename BlockPlanes<V, Size>::Block;
  Pattern graph;
  const V* values;
  BlockPlanes<V, Size> planes;

  RV_KERNEL static bool skips(Index /*node*/) { return false; }
  RV_KERNEL Block load(Index node, Index k) const {
    const BlockPlace place = BlockPlace::of(graph, {Size, Size}, node, k);
    Block block;
    RV_UNROLL
    for (int e = 0; e < Size * Size; ++e) block[e] = values[place(e / Size, e % Size)];
    return block;
  }
  RV_KERNEL void add(Index /*node*/, Index k, const Block& block, Sum& /*sum*/) const {
    planes.store(k, block);
  }
  RV_KERNEL static void finish(Index /*node*/, Sum /*sum*/) {}
};

/// A product that ends in an Update, for up to Width columns. A block row has 2^lane_bits lanes, which take
/// its blocks in turn.
template <class V, int Size, int Width>
struct BlockUpdate {
  static constexpr int occupancy = sizeof(V) * Width > 16 ? 2 : sizeof(V) * Width > 8 ? 3 : 4;
  static constexpr int batch = sizeof(V) > 4 || Width > 1 ? 1 : 2;
  using RowSums = Sums<V, Size * Width>;

  Pattern graph;
  BlockPlanes<V, Size> planes;
  int lane_bits;
  Columns<const V> x;
  Update<V> update;
  StopFlags stopped;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    const int first = team.column() * Width;
    const int width = Width == 1 ? 1 : std::min(x.count - first, int{Width});
    if (Width == 1 && stopped[first]) return;
    const int lanes = 1 << lane_bits;
    team.for_each_warp(ceil_div(graph.rows << lane_bits, warp_size), [&](auto warp, Index index) {
      const auto node = [&](int lane) { return (index * warp_size + lane) >> lane_bits; };
      auto sums = warp.template per_lane<RowSums>();
      warp.each([&](int lane) { sums[lane] = share(node(lane), lane & (lanes - 1), first, width); });
      warp.sum_groups(sums, lanes);
      warp.each([&](int lane) {
        if ((lane & (lanes - 1)) == 0 && node(lane) < graph.rows)
          finish(node(lane), sums[lane], first, width);
      });
    });
  }

  RV_KERNEL RowSums share(Index node, int place, int first, int width) const {
    RowSums sums;
    const int step = 1 << lane_bits;
    const Index end = graph.end(node);
    RV_ROLLED
    for (Index k = graph.begin(node) + place; k < end; k += batch * step) {
      Sums<LocalIndex, batch> columns;
      Sums<typename BlockPlanes<V, Size>::Block, batch> blocks;
      RV_UNROLL
      for (int s = 0; s < batch; ++s) {
        const Index own = k + s * step < end ? k + s * step : k;
        columns[s] = graph.columns[own];
        blocks[s] = planes.load(own);
      }
      RV_UNROLL
      for (int c = 0; c < Width; ++c) {
        if (c >= width) continue;
        Sums<V, batch * Size> inputs;
        RV_UNROLL
        for (int e = 0; e < batch * Size; ++e)
          inputs[e] = (x[first + c] + columns[e / Size] * Size)[e % Size];
        RV_UNROLL
        for (int s = 0; s < batch; ++s) {
          RV_UNROLL
          for (int i = 0; i < Size; ++i) {
            V term = unfused_product(blocks[s][i * Size], inputs[s * Size]);
            RV_UNROLL
            for (int j = 1; j < Size; ++j)
              term += unfused_product(blocks[s][i * Size + j], inputs[s * Size + j]);
            if (s == 0 || k + s * step < end) sums[c * Size + i] += term;
          }
        }
      }
    }
    return sums;
  }

  RV_KERNEL void finish(Index node, const RowSums& sums, int first, int width) const {
    RV_UNROLL
    for (int c = 0; c < Width; ++c) {
      if (c >= width || (Width > 1 && stopped[first + c])) continue;
      Sums<typename Update<V>::Operands, Size> operands;
      RV_UNROLL
      for (int i = 0; i < Size; ++i) operands[i] = update.load(first + c, node * Size + i);
      RV_UNROLL
      for (int i = 0; i < Size; ++i)
        update.store(first + c, node * Size + i, operands[i], sums[c * Size + i]);
    }
  }
};

inline constexpr int block_panel_width = 4;

}  // namespace resolvent::detail
