#pragma once

// Y = A X on the GPU, for a panel of columns. A lane loads each entry of its row once, and keeps a sum for
// every column in registers. It adds in the order of the single product, and so gives y the same bits.
// Its dots are added in another order, which does not depend on which columns have stopped.

#include "backend/cpu/team.hpp"
#include "sparse/product/csr_product.hpp"
#include "sparse/product/lane_entries.hpp"

namespace resolvent::detail {

namespace gpu {
struct Warp;
}

/// For variables of a lane that outlive one call of for_each_warp's callback.
template <class Team>
using WarpOf = std::conditional_t<std::is_same_v<Team, cpu::Team>, cpu::Warp, gpu::Warp>;

/// PanelProduct issues the instructions of its full width, so narrow panels have a kernel of their own.
inline constexpr int narrow_panel_width = 4;

/// For panels of up to Width columns. The grid has a column for each panel.
template <class V, int Width>
struct PanelProduct {
  static constexpr CpuRole cpu_role = CpuRole::simulation;
  /// One row of a panel.
  using Row = Sums<V, Width>;
  /// So many rows of x are in flight at once: 16 loads for each lane.
  static constexpr int depth = max_panel_width / Width;
  /// Those take 32 registers, or 64 in complex<double>, and the sums as many again.
  static constexpr int occupancy = sizeof(V) > 8 ? 1 : 2;
  /// So many lanes share the dots of one column.
  static constexpr int lanes_per_dot = warp_size / Width;

  /// The columns that a team works on.
  struct Active {
    int first;
    LaneMask running;  ///< Bit c stands for column first + c.
  };

  Csr<V> matrix;
  Packed<V> packed;
  int lanes_per_row;  ///< 1 if the matrix is packed.
  int width;
  ProductVectors<V> vectors;

  RV_KERNEL Index warps() const { return ceil_div(matrix.rows * lanes_per_row, warp_size); }

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    using Warp = WarpOf<Team>;
    const int first = team.column() * width;
    const Active panel{first, Warp::ballot([&](int lane) {
                         return lane < width && first + lane < vectors.y.count &&
                                !vectors.stopped[first + lane];
                       })};
    if (panel.running == 0) return;

    auto dots = Warp::template per_lane<Dots<V>>();
    team.for_each_warp(warps(), [&](Warp warp, Index index) {
      warp.each([&](int lane) { prefetch_inputs(row_of(index, lane), panel); });
      finish_rows(warp, index, panel, row_sums(warp, index, panel), dots);
    });

    if (vectors.dots.partials == nullptr) return;
    for (LaneMask left = panel.running; left != 0; left &= left - 1) {
      Dots<V> own{};
      Warp::each([&](int lane) {
        if (lane / lanes_per_dot == first_lane(left)) own += dots[lane];
      });
      vectors.store_dots(team, first + first_lane(left), own);
    }
  }

  RV_KERNEL Index row_of(Index index, int lane) const {
    return (index * warp_size + lane) >> first_lane(lanes_per_row);
  }
  RV_KERNEL int place_in_row(int lane) const { return lane & (lanes_per_row - 1); }

  /// `f(c, address)` for the wanted columns of a row that starts at `entry`.
  template <class Entry, class F>
  RV_KERNEL static void along_row(Entry* entry, Index stride, LaneMask wanted, F f) {
    RV_UNROLL
    for (int c = 0; c < Width; ++c, entry = kept(entry + stride)) {
      if (has_lane(wanted, c)) f(c, entry);
    }
  }

  /// Leaves alone the entries of `row` that are not wanted.
  RV_KERNEL static void load_row(const V* first, Index stride, LaneMask wanted, Row& row) {
    along_row(first, stride, wanted, [&](int c, const V* entry) { row[c] = *entry; });
  }

  /// Rows of a square matrix mostly use the entries of x beside their own. Between them the warps so fetch x
  /// while they wait for the matrix.
  RV_KERNEL void prefetch_inputs(Index row, Active panel) const {
    if (matrix.rows != matrix.cols || row >= matrix.rows) return;
    along_row(vectors.x[panel.first] + row, vectors.x.stride, panel.running,
              [](int /*c*/, const V* entry) { prefetch(entry); });
  }

  /// The sums of the warp's rows, each in the first of its lanes. Other lanes get zeros.
  template <class Warp>
  RV_KERNEL auto row_sums(Warp warp, Index index, Active panel) const {
    const Slice slice = packed.slices != nullptr ? packed.slices[index] : Slice{};
    auto entries = warp.template per_lane<LaneEntries<V>>();
    LaneMask long_rows = 0;
    if (slice.is_padded()) {
      warp.each([&](int lane) { entries[lane] = {packed, slice, lane}; });
    } else {
      if (vectors.piece_sums.data != nullptr)
        long_rows = warp.ballot([&](int lane) { return is_long(matrix.length(row_of(index, lane))); });
      warp.each([&](int lane) {
        const Index begin = matrix.begin(row_of(index, lane));
        const Index end = has_lane(long_rows, lane) ? begin : matrix.end(row_of(index, lane));
        entries[lane] = {matrix, begin + place_in_row(lane), end, lanes_per_row};
      });
    }

    const int most = warp.max([&](int lane) { return entries[lane].count(); });
    auto sums = warp.template per_lane<Row>();
    warp.each([&](int lane) { add_entries(entries[lane], most, panel, sums[lane]); });
    if (lanes_per_row > 1) {
      warp.sum_groups(sums, lanes_per_row);
      warp.each([&](int lane) {
        if (place_in_row(lane) != 0) sums[lane] = {};
      });
    }
    for (; long_rows != 0; long_rows &= long_rows - 1) {
      const int lane = first_lane(long_rows);
      if (place_in_row(lane) == 0) take_long_row(warp, row_of(index, lane), lane, panel, sums);
    }
    return sums;
  }

  /// All lanes take `most` turns, so that they stay together.
  RV_KERNEL void add_entries(const LaneEntries<V>& entries, int most, Active panel, Row& sums) const {
    constexpr int batch = loads_in_flight<V>;
    static_assert(batch % depth == 0);
    const V* x = kept(vectors.x[panel.first]);
    RV_ROLLED
    for (int first = 0; first < most; first += batch) {
      Sums<V, batch> values;
      Sums<unsigned, batch> columns;
      RV_UNROLL
      for (int k = 0; k < batch; ++k) values[k] = entries.value(first + k);
      loads_issued();
      RV_UNROLL
      for (int k = 0; k < batch; ++k) columns[k] = entries.word(first + k);
      loads_issued();
      RV_UNROLL
      for (int k = 0; k < batch; ++k) columns[k] = entries.column(first + k, columns[k]);

      Sums<Row, depth> inputs;
      RV_UNROLL
      for (int round = 0; round < batch; round += depth) {
        if (first + round >= most) break;
        const auto holds = [&](int k) { return entries.holds(first + k, values[k]); };
        RV_UNROLL
        for (int k = round; k < round + depth; ++k) {
          load_row(kept(x + columns[k]), vectors.x.stride, holds(k) ? panel.running : 0, inputs[k - round]);
        }
        loads_issued();
        RV_UNROLL
        for (int k = round; k < round + depth; ++k) {
          if (!holds(k)) continue;
          RV_UNROLL
          for (int c = 0; c < Width; ++c) sums[c] += unfused_product(values[k], inputs[k - round][c]);
        }
      }
    }
  }

  template <class Warp, class RowSums>
  RV_KERNEL void take_long_row(Warp warp, Index row, int owner, Active panel, RowSums& sums) const {
    const Pieces pieces(matrix.begin(row), matrix.end(row));
    for (LaneMask left = panel.running; left != 0; left &= left - 1) {
      const V total = long_row_sum(warp, pieces, vectors.piece_sums[panel.first + first_lane(left)]);
      warp.each([&](int lane) {
        RV_UNROLL  // Registers cannot be indexed.
        for (int c = 0; c < Width; ++c) {
          sums[lane][c] = lane == owner && c == first_lane(left) ? total : sums[lane][c];
        }
      });
    }
  }

  template <class Warp, class RowSums, class LaneDots>
  RV_KERNEL void finish_rows(Warp warp, Index index, Active panel, RowSums sums, LaneDots& dots) const {
    const LaneMask owners =
        warp.ballot([&](int lane) { return place_in_row(lane) == 0 && row_of(index, lane) < matrix.rows; });
    const auto wanted = [&](int lane) { return has_lane(owners, lane) ? panel.running : 0; };
    const auto row = [&](int lane) { return std::min(row_of(index, lane), matrix.rows - 1); };
    auto partners = warp.template per_lane<Row>();
    if (const Columns<const V>& u = vectors.dots.u; u.data != nullptr) {
      warp.each(
          [&](int lane) { load_row(u[panel.first] + row(lane), u.stride, wanted(lane), partners[lane]); });
    }
    if (vectors.dots.partials != nullptr) add_dots(warp, partners, sums, dots);
    warp.each([&](int lane) {
      if (vectors.scaling.applies) {
        RV_UNROLL
        for (int c = 0; c < Width; ++c) sums[lane][c] = vectors.scaling(sums[lane][c], partners[lane][c]);
      }
      along_row(vectors.y[panel.first] + row(lane), vectors.y.stride, wanted(lane),
                [&](int c, V* entry) { store_streaming(entry, sums[lane][c]); });
    });
  }

  /// Lanes have no room for every column's dots. So they trade rows for columns, through scratch memory, a
  /// few columns at a time.
  template <class Warp, class Rows, class LaneDots>
  RV_KERNEL void add_dots(Warp warp, const Rows& u, const Rows& y, LaneDots& dots) const {
    constexpr int group = 4;
    constexpr int pitch = warp_size + lanes_per_dot;  // So that the readers use different banks.
    auto terms = warp.template scratch<Dots<V>, group * pitch>();
    RV_UNROLL
    for (int first = 0; first < Width; first += group) {
      if (first >= width) break;
      warp.each([&](int lane) {
        RV_UNROLL
        for (int c = 0; c < group; ++c) {
          Dots<V> term{};
          vectors.dots.add(u[lane][first + c], y[lane][first + c], term);
          terms[c * pitch + lane] = term;
        }
      });
      warp.sync();
      warp.each([&](int lane) {
        const int c = lane / lanes_per_dot - first;
        if (c < 0 || c >= group) return;
        for (int k = 0; k < warp_size; k += lanes_per_dot)
          dots[lane] += terms[c * pitch + k + lane % lanes_per_dot];
      });
      warp.sync();
    }
  }
};

/// SumPieces for panels. Neighbouring warps take the same piece, each for one column, and share it in the
/// cache.
template <class V>
struct SumPanelPieces {
  static constexpr int occupancy = 4;

  SumPieces<V> all;
  int width;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    team.for_each_warp(all.count * width, [&](auto warp, Index index) {
      const int column = team.column() * width + static_cast<int>(index % width);
      if (column >= all.piece_sums.count || all.stopped[column]) return;
      const Piece piece = all.pieces[index / width];
      auto sums = warp.template per_lane<V>();
      warp.each([&](int lane) { sums[lane] = all.lane_sum(piece, lane, kept(all.x[column])); });
      warp.sum_groups(sums, warp_size);
      warp.each([&](int lane) {
        if (lane == 0) all.piece_sums[column][piece.slot()] = sums[lane];
      });
    });
  }
};

}  // namespace resolvent::detail
