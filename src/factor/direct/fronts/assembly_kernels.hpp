#pragma once

// A front is the sum of some entries of the matrix and of its children's contributions, which are added in
// turn so that the bits repeat.

#include "factor/direct/device/device_scaling.hpp"
#include "factor/direct/fronts/team_elimination.hpp"

namespace resolvent::detail {

/// What a child leaves for its parent: its delayed lines, and then its border.
template <class S>
struct ChildRest {
  DeviceFront<S> front;
  LocalIndex first;
  LocalIndex first_delayed_place;  ///< In the parent.
  LocalIndex delayed_in_parent;
  const LocalIndex* places;

  RV_KERNEL LocalIndex place_of(LocalIndex i) const {
    return i < front.summed ? first_delayed_place + i - first : delayed_in_parent + places[i - front.summed];
  }

  /// The child's line that comes to lie at a place of the parent, or −1.
  RV_KERNEL LocalIndex line_at(LocalIndex place) const {
    if (place < delayed_in_parent) {
      const LocalIndex line = first + place - first_delayed_place;
      return line >= first && line < front.summed ? line : -1;
    }
    const auto found =
        static_cast<LocalIndex>(lower_bound(places, 0, front.border(), place - delayed_in_parent));
    return found < front.border() && places[found] == place - delayed_in_parent ? front.summed + found : -1;
  }
};

template <class S>
struct FrontSources {
  DeviceFronts<S> all;
  Pattern graph;
  const S* values;
  const S* mirror_values;
  const LocalIndex* order;
  const LocalIndex* steps;
  const LocalIndex* borders;
  const LocalIndex* places_in_parent;

  template <class Visit>
  RV_KERNEL void for_each_child(const DeviceFront<S>& front, Visit visit) const {
    LocalIndex place = 0;
    for (LocalIndex child = front.first_child; child < front.first_child + front.children; ++child) {
      const DeviceFront<S> own = all.shapes[child];
      const LocalIndex eliminated = all.is_definite() ? own.summed : all.states[child].eliminated;
      visit(ChildRest<S>{own, eliminated, place, front.delayed(), places_in_parent + own.first_border});
      place += own.summed - eliminated;
    }
  }

  /// A warp calls `set(side, row, value)` for the matrix's entries in a column, and labels it, if it is one
  /// of the front's own pivots.
  template <class Set>
  RV_KERNEL void load_column(const DeviceFront<S>& front, LocalIndex column, Set set) const {
    if (column < front.delayed() || column >= front.summed) return;
    const LocalIndex step = front.first_pivot + column - front.delayed();
    const Index first = graph.offsets[order[step]];
    share_in_warp(0, all.sides(), [&](int side) {
      all.line(side, front.first_summed + column) = {step, -1};
    });
    share_in_warp(0, static_cast<int>(graph.offsets[order[step] + 1] - first), [&](int k) {
      const LocalIndex other = steps[graph.columns[first + k]];
      if (other < step) return;
      const auto row = static_cast<LocalIndex>(
          other < front.first_pivot + front.pivots
              ? column + other - step
              : front.summed + lower_bound(borders + front.first_border, 0, front.border(), other));
      const S in_row = values[first + k];
      set(0, row, all.sides() == 2 ? mirror_values[first + k] : host::mirrored(in_row, all.symmetry));
      if (all.sides() == 2 && row > column) set(1, row, in_row);
    });
  }

  /// A warp labels a column that a child has delayed.
  RV_KERNEL void inherit_label(const DeviceFront<S>& front, const ChildRest<S>& child,
                               LocalIndex line) const {
    if (line >= child.front.summed) return;
    const Index source = child.front.first_summed + line;
    share_in_warp(0, all.sides(), [&](int side) {
      all.line(side, front.first_summed + child.place_of(line)) = {all.line(side, source).label,
                                                                   static_cast<LocalIndex>(source)};
    });
  }
};

RV_KERNEL FrontState state_at_start(LocalIndex summed) {
  FrontState state{};
  state.end_of_candidates = summed;
  state.window = -1;
  return state;
}

/// A warp for each column of a large front.
template <class S>
struct AssembleFronts {
  static constexpr CpuRole cpu_role = CpuRole::simulation;
  static constexpr int occupancy = 4;
  static constexpr int teams_for_a_tile = front_tile_rows<S> / warps_in_team;
  FrontSources<S> sources;
  const FrontTile* tiles;

  RV_KERNEL void assemble(const DeviceFront<S>& front, LocalIndex j) const {
    const int sides = sources.all.sides();
    for (int side = 0; side < sides; ++side) {
      S* target = front.column(side, j);
      share_in_warp(j, front.size, [&](int i) { target[i] = S{}; });
    }
    sync_warp();
    sources.load_column(front, j,
                        [&](int side, LocalIndex i, S value) { front.summed_column(side, j)[i] = value; });
    sources.for_each_child(front, [&](const ChildRest<S>& child) {
      const LocalIndex line = child.line_at(j);
      if (line < 0) return;
      sources.inherit_label(front, child, line);
      sync_warp();
      for (int side = 0; side < sides; ++side) {
        S* target = front.column(side, j);
        const S* source = child.front.column(side, line);
        share_staged<warp_size, 4>(
            line + side, child.front.size,
            [&](int i) {
              const LocalIndex place = child.place_of(i);
              return Both<LocalIndex, S>{place, target[place] + load_streaming(source + i)};
            },
            [&](int, Both<LocalIndex, S> sum) { target[sum.first] = sum.second; });
      }
    });
  }

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    const FrontTile tile = tiles[team.index() / teams_for_a_tile];
    const DeviceFront<S> front = sources.all.shapes[tile.front];
    const int first = tile.row * front_tile_rows<S> + team.index() % teams_for_a_tile * warps_in_team;
    if (first == 0 && team.leads()) sources.all.states[tile.front] = state_at_start(front.summed);
    share_among_warps(first, std::min(first + warps_in_team, front.size), [&](int j) { assemble(front, j); });
  }
};

/// A team assembles and eliminates a small front in its shared memory.
template <class S>
struct FactorSmallFronts {
  static constexpr CpuRole cpu_role = CpuRole::simulation;
  static constexpr int occupancy = 4;
  static constexpr int largest = largest_small_front<S>;
  using Matrix = SharedMatrix<S, largest>;

  struct Memory {
    S values[largest * Matrix::stride];
    InversePivot<S> pivots[largest];
  };

  FrontSources<S> sources;
  const FrontTile* tiles;

  template <class Team>
  RV_KERNEL void assemble(Team team, const DeviceFront<S>& front, const Matrix& matrix) const {
    share_in_team(0, front.size * Matrix::stride, [&](int k) { matrix.values[k] = S{}; });
    team.sync();
    share_among_warps(front.delayed(), front.summed, [&](int j) {
      sources.load_column(front, j, [&](int side, LocalIndex i, S value) { matrix(side, i, j) = value; });
    });
    sources.for_each_child(front, [&](const ChildRest<S>& child) {
      team.sync();
      share_among_warps(child.first, child.front.summed,
                        [&](int line) { sources.inherit_label(front, child, line); });
      // The child's square is numbered with a stride that is a power of two.
      const int size = child.front.size - child.first;
      const int bits = size <= 16 ? 4 : size <= 32 ? 5 : 6;
      for (int side = 0; side < sources.all.sides(); ++side) {
        share_staged<gpu_team_size, 4>(
            0, size << bits,
            [&](int k) {
              const int i = child.first + (k & ((1 << bits) - 1));
              const int j = child.first + (k >> bits);
              if (i < j + side || i >= child.front.size) return Both<S*, S>{};
              return Both<S*, S>{&matrix(side, child.place_of(i), child.place_of(j)),
                                 child.front.column(side, j)[i]};
            },
            [](int, Both<S*, S> term) {
              if (term.first != nullptr) *term.first += term.second;
            });
      }
    });
    team.sync();
  }

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    const DeviceFronts<S>& all = sources.all;
    const LocalIndex number = tiles[team.index()].front;
    const DeviceFront<S> front = all.shapes[number];
    Memory& memory = team_memory<Memory>();
    const Matrix matrix{memory.values, front.size};
    assemble(team, front, matrix);

    const auto relabel = [&](int side, int a, int b) { exchange_labels(team, all, front, side, a, b); };
    const EliminationScope scope{0, front.summed, front.summed, front.size, true};
    const EliminationOutcome outcome =
        TeamElimination(team, all, matrix, scope, memory.pivots, relabel).run();

    for (int side = 0; side < all.sides(); ++side) {
      const auto scaled = [&](int i, int k) { return matrix(side, i, k); };
      share_among_warps(0, front.size, [&](int j) {
        S* target = front.column(side, j);
        share_in_warp(j, front.size, [&](int i) {
          target[i] = j < outcome.end ? unit_entry(memory.pivots, i, j, scaled) : scaled(i, j);
        });
      });
    }
    share_in_team(0, front.summed, [&](int k) {
      all.pivots[front.first_summed + k] = k < outcome.end ? memory.pivots[k] : InversePivot<S>{};
    });
    if (!team.leads()) return;
    FrontState state = state_at_start(outcome.end);
    state.eliminated = outcome.end;
    note_outcome(all, front, 0, at_end_of_front(front, outcome), state);
    all.states[number] = state;
  }
};

}  // namespace resolvent::detail
