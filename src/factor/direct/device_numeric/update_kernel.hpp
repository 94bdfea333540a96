#pragma once

#include "factor/direct/device_numeric/tile_product.hpp"

namespace resolvent::detail {

/// Which columns of each front lose the terms L Wᵀ of the window's pivots.
enum class Updated {
  next_block,  ///< Into its trial columns.
  rest,
  border,
};

/// The grid's columns are the sides.
template <class S>
struct UpdateFronts {
  static constexpr CpuRole cpu_role = CpuRole::set_up;
  static constexpr int occupancy = 2;
  DeviceFronts<S> all;
  const FrontTile* tiles;
  int window;
  Updated updated;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    const FrontTile tile = tiles[team.index()];
    const DeviceFront<S> front = all.shapes[tile.front];
    const FrontState& state = all.states[tile.front];
    const int side = team.column();
    const bool is_block = updated == Updated::next_block;
    const LocalIndex first = updated == Updated::border ? front.summed : state.eliminated;
    const LocalIndex origin = start_of_chunk<S>(first);
    const LocalIndex first_pending = state.first_pending(window);
    const TileOperand<S> lower{front.columns, first_pending, true};
    const TileOperand<S> scaled{all.scaled_column(front, 0), 0, false};
    const TileProduct<S> product{
        .a = side == 0 ? lower : scaled,
        .b = side == 0 ? scaled : lower,
        .stride = front.stride(),
        .depth = state.eliminated - first_pending,
        .conjugates_b = host::is_hermitian(all.symmetry),
        .tile_row = origin + tile.row * front_tile_rows<S>,
        .tile_column = origin + tile.column * front_tile_columns,
        .end_of_rows = front.size,
        .first_column = first,
        .end_of_columns = is_block ? std::min(first + pivot_block<S>, state.end_of_candidates) : front.size};
    if (product.tile_row >= front.size || std::max(first, product.tile_column) >= product.end_of_columns ||
        (product.depth == 0 && !is_block))
      return;
    const auto source = [&](LocalIndex j) { return front.column(side, j); };
    subtract_tile_product(product, source, [&](LocalIndex j) {
      return is_block ? all.trial_column(front, first, side, j - first) : source(j);
    });
  }
};

}  // namespace resolvent::detail
