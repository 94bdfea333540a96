#pragma once

// What is done about the columns that found no pivot within their blocks. A team takes a front, which must be
// up to date, and searches all its fully summed rows.

#include "factor/direct/device_numeric/block_kernels.hpp"

namespace resolvent::detail {

/// Brings each weak column's largest entry onto the diagonal, or next to it, so that a block can find it. The
/// columns are then candidates again.
template <class S>
struct PairFailedColumns : BlockStep<S> {
  static constexpr int occupancy = 2;
  using BlockStep<S>::all;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    const LocalIndex number = this->tiles[team.index()].front;
    const DeviceFront<S> front = all.shapes[number];
    FrontState& state = all.states[number];
    const SummedColumns<S> matrix{front};
    for (LocalIndex j = state.eliminated; j + 1 < front.summed; ++j) {
      const double diagonal = host::magnitude(matrix(0, j, j));
      const ColumnSizes sizes = measure_column(team, matrix, all.sides(), j, front.summed, j, j);
      if (sizes.largest <= all.bounds.good * diagonal || sizes.largest_summed <= diagonal) continue;
      if (all.sides() == 1) ++j;
      team.sync();
      if (sizes.row != j) exchange_in_front(team, all, front, 0, 0, j, sizes.row);
      team.sync();
    }
    if (team.leads()) state.reopen(front.summed);
  }
};

/// Eliminates up to a block of them, a pivot at a time. It updates the fully summed columns, and leaves W for
/// the border's. If it finds that many, the rest are candidates again.
template <class S>
struct EliminateFailedColumns : BlockStep<S> {
  using BlockStep<S>::all;
  static constexpr int occupancy = 2;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    const LocalIndex number = this->tiles[team.index()].front;
    const DeviceFront<S> front = all.shapes[number];
    FrontState& state = all.states[number];
    const LocalIndex first = state.eliminated;

    const SummedColumns<S> matrix{front};
    InversePivot<S>* pivots = all.pivots + front.first_summed;
    const auto relabel = [&](int side, int a, int b) { exchange_labels(team, all, front, side, a, b); };
    // The last pivot may be a pair.
    const EliminationScope scope{first, front.summed, std::min(front.summed, first + pivot_block<S> - 1),
                                 front.summed, true};
    const EliminationOutcome outcome = TeamElimination(team, all, matrix, scope, pivots, relabel).run();

    const int last_side = all.sides() - 1;
    const auto scaled = [&](int i, int k) -> S& { return all.scaled_column(front, k - first)[i]; };
    for (int k = first; k < outcome.end; ++k) {
      share_staged<gpu_team_size, 4>(
          start_of_chunk<S>(first), static_cast<int>(front.stride()),
          [&](int i) { return i >= k ? matrix(last_side, i, k) : S{}; },
          [&](int i, S value) { scaled(i, k) = value; });
    }
    team.sync();
    for (int k = first; k < outcome.end; ++k) {
      for (int side = 0; side <= last_side; ++side) {
        const auto of_side = [&](int i, int j) {
          return side == last_side ? scaled(i, j) : matrix(side, i, j);
        };
        share_staged<gpu_team_size, 4>(
            k, front.size, [&](int i) { return unit_entry(pivots, i, k, of_side); },
            [&](int i, S value) { matrix(side, i, k) = value; });
      }
    }
    share_in_team(outcome.end, front.summed, [&](int k) { pivots[k] = {}; });
    if (!team.leads()) return;
    state.window = this->window;
    state.start_of_window = first;
    state.eliminated = state.end_of_candidates = outcome.end;
    if (outcome.end >= scope.most) state.reopen(front.summed);
    note_outcome(all, front, 0, outcome.end < scope.most ? at_end_of_front(front, outcome) : outcome, state);
  }
};

}  // namespace resolvent::detail
