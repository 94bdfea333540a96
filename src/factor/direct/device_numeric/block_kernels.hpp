#pragma once

// A large front's pivots are chosen a block at a time, by the block's own rows, and tested afterwards on the
// others (Duff, Hogg and Lopez, SIAM J. Sci. Comput. 42(2), 2020). Those before the first failure stand.

#include "factor/direct/device_numeric/team_elimination.hpp"

namespace resolvent::detail {

/// Exchanges two lines of a large front that are not eliminated, in all that is indexed by them.
template <class S, class Team>
RV_KERNEL void exchange_in_front(Team team, const DeviceFronts<S>& all, const DeviceFront<S>& front,
                                 int pending, int side, int a, int b) {
  exchange_lines(SummedColumns<S>{front}, all.symmetry, side, a, b);
  exchange_labels(team, all, front, side, a, b);
  if (side < all.sides() - 1) return;
  swap_entries<1>(0, pending, [&](int k) {
    return Both<S*>{all.scaled_column(front, k) + a, all.scaled_column(front, k) + b};
  });
}

/// How many of a block's pivots stand. The two of a pair fall together.
template <class S>
RV_KERNEL int accepted_pivots(const FrontState& state, const InversePivot<S>* pivots_of_block) {
  int first_failure = state.found;
  RV_UNROLL
  for (int j = pivot_block<S> - 1; j >= 0; --j) {
    if (state.is_too_large[j]) first_failure = j;
  }
  return first_failure < state.found && pivots_of_block[first_failure].partner < 0 ? first_failure - 1
                                                                                   : first_failure;
}

/// What the kernels of one block share.
template <class S>
struct BlockStep {
  static constexpr CpuRole cpu_role = CpuRole::simulation;
  static constexpr int block = pivot_block<S>;
  DeviceFronts<S> all;
  const FrontTile* tiles;
  int window;
};

/// A team for each front eliminates the diagonal block.
template <class S>
struct FactorDiagonalBlock : BlockStep<S> {
  static constexpr int occupancy = 3;
  using BlockStep<S>::all;
  using BlockStep<S>::block;
  using Matrix = SharedMatrix<S, block>;

  struct Memory {
    S values[block * Matrix::stride];
    InversePivot<S> pivots[block];
  };

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    const LocalIndex number = this->tiles[team.index()].front;
    const DeviceFront<S> front = all.shapes[number];
    FrontState& state = all.states[number];
    const LocalIndex first = state.eliminated;
    const LocalIndex start_of_window = state.first_pending(this->window);
    const int tried = std::min(int{block}, state.end_of_candidates - first);
    const int pending = first - start_of_window;
    const auto trial = [&](int side, int j) { return all.trial_column(front, first, side, j); };

    Memory& memory = team_memory<Memory>();
    const Matrix matrix{memory.values, tried};
    share_staged<gpu_team_size, ceil_div(block * block, gpu_team_size)>(
        0, block * tried,
        [&](int k) {
          const int i = k % block;
          const int j = k / block;
          return i >= tried         ? S{}
                 : i >= j           ? trial(0, j)[first + i]
                 : all.sides() == 2 ? trial(1, i)[first + j]
                                    : S{};
        },
        [&](int k, S value) { matrix(0, k % block, k / block) = value; });
    team.sync();

    const auto exchange = [&](int side, int a, int b) {
      exchange_in_front(team, all, front, pending, side, first + a, first + b);
      const int across = all.sides() - 1 - side;
      swap_entries<4>(first + tried, front.size, [&](int i) {
        return Both<S*>{trial(across, a) + i, trial(across, b) + i};
      });
    };
    const EliminationOutcome outcome =
        TeamElimination(team, all, matrix, {0, tried, tried, tried, false}, memory.pivots, exchange).run();

    share_in_team(0, block * outcome.end, [&](int k) {
      const int i = k % block;
      const int j = k / block;
      if (i >= tried) return;
      for (int side = 0; side < all.sides() && i >= j; ++side) {
        const auto scaled = [&](int row, int column) { return matrix(side, row, column); };
        trial(side, j)[first + i] = unit_entry(memory.pivots, i, j, scaled);
      }
      S* scaled = all.scaled_column(front, pending + j);
      scaled[first + i] = i > j ? matrix(all.sides() - 1, i, j) : S{};
      if (i > 0) return;
      // The products copy whole chunks.
      for (Index above = start_of_chunk<S>(first); above < first; ++above) scaled[above] = S{};
      for (Index below = front.size; below < front.stride(); ++below) scaled[below] = S{};
    });
    share_in_team(0, int{block}, [&](int j) {
      state.is_too_large[j] = false;
      if (j < outcome.end) all.pivots[front.first_summed + first + j] = memory.pivots[j];
    });
    if (!team.leads()) return;
    state.window = this->window;
    state.start_of_window = start_of_window;
    state.start_of_block = first;
    state.tried = tried;
    state.found = outcome.end;
    note_outcome(all, front, first, outcome, state);
    if (!all.is_definite()) return;
    state.eliminated = first + outcome.end;
    if (outcome.end < tried) state.end_of_candidates = state.eliminated;
  }
};

/// A thread for each row below the block, on each side, finds that row of the factors.
template <class S>
struct SolveBelowBlock : BlockStep<S> {
  static constexpr int occupancy = 2;
  using BlockStep<S>::all;
  using BlockStep<S>::block;

  struct Memory {
    S triangles[2][block][block];  ///< For each side, the other one's unit triangle by columns.
    S diagonals[block];
    S couplings[block];  ///< Of the partner's column to this one.
    int partners[block];
    S* trials[2][block];
  };

  RV_KERNEL void solve_row(const DeviceFront<S>& front, FrontState& state, const Memory& memory, int side,
                           LocalIndex i, S* scaled, int found) const {
    S row[block];
    RV_UNROLL
    for (int j = 0; j < block; ++j) row[j] = j < found ? memory.trials[side][j][i] : S{};
    // A row of U does not depend on the rows whose test is still to come, so its growth is no guess.
    const auto note_growth = [&] {
      bool has_grown = false;
      RV_UNROLL
      for (int j = 0; j < block; ++j) has_grown |= host::magnitude(row[j]) > all.bounds.entry;
      if (has_grown) state.has_grown = true;
    };
    if (side == 0 && !all.is_definite()) note_growth();
    RV_UNROLL
    for (int k = 0; k < block; ++k) {
      if (k >= found) break;
      RV_UNROLL
      for (int j = k + 1; j < block; ++j) row[j] -= row[k] * memory.triangles[side][k][j];
      S unit = row[k] * memory.diagonals[k];
      if (memory.partners[k] != 0)
        unit += (memory.partners[k] > 0 ? row[(k + 1) % block] : row[(k + block - 1) % block]) *
                memory.couplings[k];
      memory.trials[side][k][i] = unit;
      if (side == all.sides() - 1) *scaled = row[k];
      scaled += front.stride();
      if (side == 0 && !all.is_definite() && !(is_finite(unit) && host::magnitude(unit) <= all.bounds.most))
        state.is_too_large[k] = true;
    }
    if (side == 1) note_growth();
  }

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    const FrontTile tile = this->tiles[team.index()];
    const DeviceFront<S> front = all.shapes[tile.front];
    FrontState& state = all.states[tile.front];
    const LocalIndex first = state.start_of_block;
    const int found = state.found;
    const int pending = first - state.start_of_window;
    const LocalIndex first_row = first + state.tried + tile.row * front_tile_rows<S>;
    if (found == 0 || first_row >= front.size) return;

    Memory& memory = team_memory<Memory>();
    for (int side = 0; side < all.sides(); ++side) {
      share_staged<gpu_team_size, ceil_div(block * block, gpu_team_size)>(
          0, block * found,
          [&](int k) {
            const int i = k % block;
            const int j = k / block;
            return j < i && i < found ? all.trial_column(front, first, all.sides() - 1 - side, j)[first + i]
                                      : S{};
          },
          [&](int k, S value) {
            memory.triangles[side][k / block][k % block] = host::mirrored(value, all.symmetry);
          });
    }
    share_in_team(0, found, [&](int k) {
      const InversePivot<S>* pivot = all.pivots + front.first_summed + first + k;
      memory.diagonals[k] = pivot->diagonal;
      memory.partners[k] = pivot->partner;
      memory.couplings[k] = pivot[pivot->partner].coupling;
      for (int side = 0; side < all.sides(); ++side)
        memory.trials[side][k] = all.trial_column(front, first, side, k);
    });
    team.sync();
    share_in_team(0, all.sides() * front_tile_rows<S>, [&](int k) {
      const int side = k / front_tile_rows<S>;
      const LocalIndex i = first_row + k % front_tile_rows<S>;
      if (i >= front.size) return;
      solve_row(front, state, memory, side, i, all.scaled_column(front, pending) + i, found);
    });
  }
};

/// Copies the columns that stand into the front.
template <class S>
struct KeepAcceptedColumns : BlockStep<S> {
  using BlockStep<S>::all;
  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    const FrontTile tile = this->tiles[team.index()];
    const DeviceFront<S> front = all.shapes[tile.front];
    const FrontState& state = all.states[tile.front];
    const LocalIndex first = state.start_of_block;
    const LocalIndex first_row = first + tile.row * front_tile_rows<S>;
    if (first_row >= front.size) return;
    const int accepted = accepted_pivots(state, all.pivots + front.first_summed + first);
    for (int side = 0; side < all.sides(); ++side) {
      const auto row = [&](int k) { return first_row + k % front_tile_rows<S>; };
      const auto column = [&](int k) { return k / front_tile_rows<S>; };
      const auto is_stored = [&](int k) { return row(k) < front.size && row(k) >= first + column(k); };
      share_staged<gpu_team_size, 4>(
          0, accepted * front_tile_rows<S>,
          [&](int k) { return is_stored(k) ? all.trial_column(front, first, side, column(k))[row(k)] : S{}; },
          [&](int k, S value) {
            if (is_stored(k)) front.summed_column(side, first + column(k))[row(k)] = value;
          });
    }
  }
};

/// A team for each front moves the failed columns behind the candidates. They get another pass if the last
/// one did well, since the pivots that it found have changed them.
template <class S>
struct SetFailedColumnsAside : BlockStep<S> {
  using BlockStep<S>::all;
  static constexpr int occupancy = 4;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    constexpr int worth_a_pass = 4;  // At least one in so many candidates was eliminated.
    const LocalIndex number = this->tiles[team.index()].front;
    const DeviceFront<S> front = all.shapes[number];
    FrontState& state = all.states[number];
    if (state.tried == 0) return;
    const LocalIndex first = state.start_of_block;
    const LocalIndex eliminated = first + accepted_pivots(state, all.pivots + front.first_summed + first);
    LocalIndex end = state.end_of_candidates;
    for (LocalIndex j = first + state.tried - 1; j >= eliminated; --j) {
      if (j - first < state.found && !state.is_too_large[j - first]) continue;
      if (j == --end) continue;
      for (int side = 0; side < all.sides(); ++side) {
        exchange_in_front(team, all, front, eliminated - state.start_of_window, side, j, end);
        team.sync();
      }
    }
    team.sync();
    if (!team.leads()) return;
    state.eliminated = eliminated;
    state.end_of_candidates = end;
    if (end == eliminated &&
        worth_a_pass * (eliminated - state.start_of_pass) >= front.summed - state.start_of_pass)
      state.reopen(front.summed);
  }
};

}  // namespace resolvent::detail
