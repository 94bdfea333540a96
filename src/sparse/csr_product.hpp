#pragma once

// y = A x on the GPU, straight from the CSR arrays.

#include "sparse/long_rows.hpp"
#include "sparse/product_vectors.hpp"

namespace resolvent::detail {

/// A warp takes consecutive rows, and so a contiguous run of entries, however uneven the rows are. It reads
/// them a window at a time, all lanes together, and leaves the products in scratch memory for each row's
/// lanes to add up.
template <class V>
struct CsrProduct {
  static constexpr int occupancy = 4;
  static constexpr int in_flight = sizeof(V) > 8 ? 4 : 8;
  static constexpr int window = in_flight * warp_size;

  Csr<V> matrix;
  int lanes_per_row;  ///< A power of two.
  ProductVectors<V> vectors;

  RV_KERNEL Index warps() const { return ceil_div(matrix.rows * lanes_per_row, warp_size); }

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    vectors.run(team, [&](auto& column) {
      team.for_each_warp(warps(), [&](auto warp, Index index) { multiply_rows(warp, index, column); });
    });
  }

  template <class Warp, class Column>
  RV_KERNEL void multiply_rows(Warp warp, Index index, Column& column) const {
    const auto row_of = [&](int lane) { return (index * warp_size + lane) >> first_lane(lanes_per_row); };
    auto begin = warp.template per_lane<Index>();
    auto end = warp.template per_lane<Index>();
    auto sums = warp.template per_lane<V>();
    warp.each([&](int lane) {
      begin[lane] = matrix.begin(row_of(lane));
      end[lane] = matrix.end(row_of(lane));
    });

    // Walk the runs of entries between the long rows.
    LaneMask long_rows =
        warp.ballot([&](int lane) { return part_of(lane) == 0 && is_long(end[lane] - begin[lane]); });
    Index position = warp.broadcast(begin, 0);
    while (true) {
      const Index run_end =
          long_rows != 0 ? warp.broadcast(begin, first_lane(long_rows)) : warp.broadcast(end, warp_size - 1);
      for (; position < run_end; position += window)
        add_window(warp, column.x, position, run_end, begin, end, sums);
      if (long_rows == 0) break;
      position = warp.broadcast(end, first_lane(long_rows));
      long_rows &= long_rows - 1;
    }

    warp.sum_groups(sums, lanes_per_row);
    warp.each([&](int lane) {
      const Index row = row_of(lane);
      if (part_of(lane) != 0 || row >= matrix.rows) return;
      const V partner = column.partner(row);
      if (is_long(end[lane] - begin[lane]))
        sums[lane] = sum_of_pieces(column.piece_sums, begin[lane], end[lane]);
      vectors.finish_row(column, row, partner, sums[lane]);
    });
  }

  /// Which of its row's lanes this is.
  RV_KERNEL int part_of(int lane) const { return lane & (lanes_per_row - 1); }

  template <class Warp, class Offsets, class RowSums>
  RV_KERNEL void add_window(Warp warp, const V* x, Index position, Index run_end, const Offsets& begin,
                            const Offsets& end, RowSums& sums) const {
    auto products = warp.template scratch<V, window>();
    warp.each([&](int lane) {
      const auto terms = gather_products<in_flight>(matrix, x, position + lane, run_end);
      RV_UNROLL
      for (int k = 0; k < in_flight; ++k) products[lane + k * warp_size] = terms[k];
    });
    warp.sync();
    const auto place = [&](Index entry) {
      const Index offset = (entry < run_end ? entry : run_end) - position;
      return static_cast<int>(offset < 0 ? 0 : offset > window ? window : offset);
    };
    warp.each([&](int lane) {
      const int last = place(end[lane]);
      if (lanes_per_row == 1) {
        for (int k = place(begin[lane]); k < last; ++k) sums[lane] += products[k];
      } else {
        for (int k = place(begin[lane]) + part_of(lane); k < last; k += lanes_per_row)
          sums[lane] += products[k];
      }
    });
    warp.sync();
  }
};

}  // namespace resolvent::detail
