#pragma once

// y = A x on the GPU, where the plan gives each row a warp, but most rows are short. Those would be many
// warps with little to do, so here each gets one lane, which adds in the order that a warp would.

#include "sparse/csr.hpp"
#include "sparse/product/product_vectors.hpp"

namespace resolvent::detail {

/// A warp for each slice sums its short rows. The others share out the rest of the rows, as cards are dealt,
/// since wide rows tend to lie together.
template <class V>
struct UnevenProduct {
  static constexpr CpuRole cpu_role = CpuRole::simulation;
  static constexpr int occupancy = 3;  // More would spill registers.
  static constexpr int short_row = loads_in_flight<V>;

  Csr<V> matrix;
  Index sharing_warps;  ///< At least as many as there are slices.
  ProductVectors<V> vectors;

  RV_KERNEL Index warps() const { return sharing_warps + matrix.slices(); }

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    vectors.run(team, [&](auto& column) {
      team.for_each_warp(warps(), [&](auto warp, Index index) {
        if (index < sharing_warps) return multiply_wide_rows(warp, index, column);
        warp.each([&](int lane) { multiply_if_short((index - sharing_warps) * warp_size + lane, column); });
      });
    });
  }

  template <class Warp, class Column>
  RV_KERNEL void multiply_wide_rows(Warp warp, Index first, Column& column) const {
    const auto row_of = [&](int lane) { return first + lane * sharing_warps; };
    LaneMask left = warp.ballot([&](int lane) { return matrix.length(row_of(lane)) > short_row; });
    for (; left != 0; left &= left - 1) {
      const Index row = row_of(first_lane(left));
      const V partner = column.partner(row);
      const Index begin = matrix.offsets[row];
      const auto length = static_cast<int>(matrix.offsets[row + 1] - begin);
      auto sums = warp.template per_lane<V>();
      for (int done = 0; done < length; done += loads_in_flight<V> * warp_size) {
        warp.each([&](int lane) {
          const auto terms = gather_products(kept(matrix.values + begin), kept(matrix.columns + begin),
                                             column.x, done + lane, length - 1);
          RV_UNROLL
          for (int k = 0; k < loads_in_flight<V>; ++k)
            sums[lane] += done + lane + k * warp_size < length ? terms[k] : V{};
        });
      }
      warp.sum_groups(sums, warp_size);
      warp.each([&](int lane) {
        if (lane == 0) vectors.finish_row(column, row, partner, sums[lane]);
      });
    }
  }

  template <class Column>
  RV_KERNEL void multiply_if_short(Index row, Column& column) const {
    const auto length = static_cast<int>(matrix.length(row));
    const Index begin = length > 0 ? matrix.begin(row) : 0;
    const V* own_values = kept(matrix.values + begin);
    const LocalIndex* own_columns = kept(matrix.columns + begin);
    const V partner = column.partner(std::min(row, matrix.rows - 1));
    Sums<LocalIndex, short_row> columns;
    Sums<V, short_row> terms;
    Sums<V, short_row> inputs;
    RV_UNROLL
    for (int k = 0; k < short_row; ++k) {
      columns[k] = own_columns[k < length ? k : 0];
      terms[k] = own_values[k < length ? k : 0];
    }
    loads_issued();
    RV_UNROLL
    for (int k = 0; k < short_row; ++k) inputs[k] = column.x[columns[k]];
    loads_issued();
    RV_UNROLL
    for (int k = 0; k < short_row; ++k)
      terms[k] = k < length ? V{} + unfused_product(terms[k], inputs[k]) : V{};
    RV_UNROLL
    for (int distance = short_row / 2; distance > 0; distance /= 2) {
      RV_UNROLL
      for (int k = 0; k < short_row / 2; ++k) {
        if (k < distance) terms[k] += terms[k + distance];
      }
    }
    if (row < matrix.rows && length <= short_row) vectors.finish_row(column, row, partner, terms[0]);
  }
};

}  // namespace resolvent::detail
