#pragma once

// Sparse products that end in an Update: for one column, and a matrix with no rows in pieces.

#include "multigrid/product/level_matrix.hpp"
#include "sparse/product/packed_product.hpp"

namespace resolvent::detail {

template <class V>
struct UpdateInput {
  const V* x;
  static constexpr const V* piece_sums = nullptr;
};

template <class V>
struct PackedUpdate {
  static constexpr CpuRole cpu_role = CpuRole::simulation;
  static constexpr int occupancy = sizeof(V) > 4 ? 3 : 4;
  SliceSums<V> sums_of;
  UpdateInput<V> input;
  Update<V> update;
  StopFlags stopped;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    if (stopped[0]) return;
    const auto slices = static_cast<int>(sums_of.matrix.slices());
    team.for_each_warp(sums_of.packed.slices, slices, [&](auto warp, int index, Slice slice) {
      const auto row = [&](int lane) { return static_cast<unsigned>(index) * warp_size + lane; };
      const auto rows = static_cast<unsigned>(sums_of.matrix.rows);
      auto operands = warp.template per_lane<typename Update<V>::Operands>();
      warp.each([&](int lane) { operands[lane] = update.load(0, std::min(row(lane), rows - 1)); });
      const auto sums = sums_of(warp, index, slice, input);
      warp.each([&](int lane) {
        if (row(lane) < rows) update.store(0, row(lane), operands[lane], sums[lane]);
      });
    });
  }
};

template <class V>
struct CsrUpdate {
  static constexpr CpuRole cpu_role = CpuRole::simulation;
  static constexpr int occupancy = is_complex<V> ? 3 : 4;
  Csr<V> matrix;
  int lanes_per_row;
  UpdateInput<V> input;
  Update<V> update;
  StopFlags stopped;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    if (stopped[0]) return;
    team.for_each_warp(ceil_div(matrix.rows * lanes_per_row, warp_size), [&](auto warp, Index index) {
      const auto row = [&](int lane) { return (index * warp_size + lane) >> first_lane(lanes_per_row); };
      auto operands = warp.template per_lane<typename Update<V>::Operands>();
      warp.each([&](int lane) { operands[lane] = update.load(0, std::min(row(lane), matrix.rows - 1)); });
      const auto sums = csr_row_sums(warp, matrix, row(0), lanes_per_row, input);
      warp.each([&](int lane) {
        if ((lane & (lanes_per_row - 1)) == 0 && row(lane) < matrix.rows)
          update.store(0, row(lane), operands[lane], sums[lane]);
      });
    });
  }
};

/// For products that are already there, in one of the update's own results.
template <class V>
struct FinishUpdate {
  Index rows;
  Columns<const V> products;
  Update<V> update;
  StopFlags stopped;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    const int column = team.column();
    if (stopped[column]) return;
    team.for_each(
        rows, [&](Index row) { update.store(column, row, update.load(column, row), products[column][row]); });
  }
};

}  // namespace resolvent::detail
