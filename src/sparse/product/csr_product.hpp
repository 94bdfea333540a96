#pragma once

// y = A x on the GPU, straight from the CSR arrays.

#include "sparse/product/long_rows.hpp"
#include "sparse/product/product_vectors.hpp"

namespace resolvent::detail {

/// Where a row's entries lie in a run.
struct Range {
  int begin = 0;
  int end = 0;
};

/// A warp's consecutive rows are a contiguous run of entries, however uneven they are. All lanes together
/// read it a window at a time, and leave the products in scratch memory, for each row's lanes to add up.
template <bool Prefetches = false, class V, class Stored, class Warp, class Ranges, class RowSums>
RV_KERNEL void add_run(Warp warp, const V* values, const Stored* indices, int entries, const V* x,
                       const Ranges& rows, int lanes_per_row, RowSums& sums) {
  constexpr int window = loads_in_flight<V> * warp_size;
  auto products = warp.template scratch<V, window>();
  for (int first = 0; first < entries; first += window) {
    warp.each([&](int lane) {
      const auto terms = gather_products(kept(values), kept(indices), kept(x), first + lane, entries - 1);
      RV_UNROLL
      for (int k = 0; k < loads_in_flight<V>; ++k) products[lane + k * warp_size] = terms[k];
      if (const int next = first + window + lane * loads_in_flight<V>; Prefetches && next < entries) {
        prefetch(values + next);
        prefetch(indices + next);
      }
    });
    warp.sync();
    warp.each([&](int lane) {
      const int last = std::min(rows[lane].end - first, int{window});
      // A row's lanes take its entries in turn, wherever the windows fall.
      int k = rows[lane].begin - first + (lane & (lanes_per_row - 1));
      k = std::max(k, k & (lanes_per_row - 1));
      if (lanes_per_row == 1) {  // A step that the compiler knows, so that it unrolls the loop.
        for (; k < last; ++k) sums[lane] += products[k];
      } else {
        RV_ROLLED
        for (; k < last; k += lanes_per_row) sums[lane] += products[k];
      }
    });
    warp.sync();
  }
}

/// The sum of a long row, in every lane.
template <class V, class Warp>
RV_KERNEL V long_row_sum(Warp warp, const Pieces& pieces, const V* piece_sums) {
  auto parts = warp.template per_lane<V>();
  warp.each([&](int lane) { parts[lane] = pieces.sum(piece_sums, lane, warp_size); });
  warp.sum_groups(parts, warp_size);
  return warp.broadcast(parts, 0);
}

/// The sums of the warp's rows, each in the first of its lanes. lanes_per_row is a power of two.
template <bool Prefetches = false, class V, class Warp, class Column>
RV_KERNEL auto csr_row_sums(Warp warp, const Csr<V>& matrix, Index first_row, int lanes_per_row,
                            const Column& column) {
  auto begin = warp.template per_lane<Index>();
  auto end = warp.template per_lane<Index>();
  auto sums = warp.template per_lane<V>();
  warp.each([&](int lane) {
    begin[lane] = matrix.begin(first_row + (lane >> first_lane(lanes_per_row)));
    end[lane] = matrix.end(first_row + (lane >> first_lane(lanes_per_row)));
  });
  const LaneMask long_rows = warp.ballot([&](int lane) {
    return column.piece_sums != nullptr && (lane & (lanes_per_row - 1)) == 0 &&
           is_long(end[lane] - begin[lane]);
  });

  // The runs of entries between the long rows.
  Index position = warp.broadcast(begin, 0);
  for (LaneMask left = long_rows;; left &= left - 1) {
    const Index stop =
        left != 0 ? warp.broadcast(begin, first_lane(left)) : warp.broadcast(end, warp_size - 1);
    const Index start = aligned_start<V>(position, stop);
    auto rows = warp.template per_lane<Range>();
    warp.each([&](int lane) {
      if (begin[lane] < position || end[lane] > stop) return;
      rows[lane] = {static_cast<int>(begin[lane] - start), static_cast<int>(end[lane] - start)};
    });
    add_run<Prefetches>(warp, matrix.values + start, matrix.columns + start, static_cast<int>(stop - start),
                        column.x, rows, lanes_per_row, sums);
    if (left == 0) break;
    position = warp.broadcast(end, first_lane(left));
  }
  warp.sum_groups(sums, lanes_per_row);

  for (LaneMask left = long_rows; left != 0; left &= left - 1) {
    const Pieces pieces(warp.broadcast(begin, first_lane(left)), warp.broadcast(end, first_lane(left)));
    const V total = long_row_sum<V>(warp, pieces, column.piece_sums);
    warp.each([&](int lane) {
      if (lane == first_lane(left)) sums[lane] = total;
    });
  }
  return sums;
}

/// Prefetching pays where a warp's rows fill many windows, and costs elsewhere.
template <class V, bool Prefetches>
struct CsrProduct {
  static constexpr CpuRole cpu_role = CpuRole::simulation;
  static constexpr int occupancy = 4;

  Csr<V> matrix;
  int lanes_per_row;
  ProductVectors<V> vectors;

  RV_KERNEL Index warps() const { return ceil_div(matrix.rows * lanes_per_row, warp_size); }

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    vectors.run(team, [&](auto& column) {
      team.for_each_warp(warps(), [&](auto warp, Index index) {
        const int shift = first_lane(lanes_per_row);
        const Index first_row = index * warp_size >> shift;
        const auto sums = csr_row_sums<Prefetches>(warp, matrix, first_row, lanes_per_row, column);
        warp.each([&](int lane) {
          const Index row = first_row + (lane >> shift);
          if ((lane & (lanes_per_row - 1)) != 0 || row >= matrix.rows) return;
          vectors.finish_row(column, row, column.partner(row), sums[lane]);
        });
      });
    });
  }
};

}  // namespace resolvent::detail
