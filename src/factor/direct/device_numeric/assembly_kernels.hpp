#pragma once

// A front is the sum of some entries of the matrix and of its children's contributions, which are added in
// turn so that the bits repeat.

#include "factor/direct/analysis/scaling/scaling.hpp"
#include "factor/direct/device_numeric/team_elimination.hpp"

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

  RV_KERNEL LocalIndex delayed() const { return front.summed - first; }

  /// The line of the child's border that comes to lie at a place of the parent, or −1.
  RV_KERNEL LocalIndex border_line_at(LocalIndex place) const {
    const auto found =
        static_cast<LocalIndex>(lower_bound(places, 0, front.border(), place - delayed_in_parent));
    return found < front.border() && places[found] == place - delayed_in_parent ? front.summed + found : -1;
  }
};

template <class S>
struct FrontSources {
  DeviceFronts<S> all;
  Pattern graph;
  const Wide<S>* values;
  const Wide<S>* mirror_values;
  const LocalIndex* order;
  const LocalIndex* steps;
  const LocalIndex* borders;
  const LocalIndex* places_in_parent;

  /// Its delayed lines are to start at the given place.
  RV_KERNEL ChildRest<S> child_rest(const DeviceFront<S>& front, LocalIndex child, LocalIndex place) const {
    const DeviceFront<S> own = all.shapes[front.first_child + child];
    const LocalIndex eliminated =
        all.is_definite() ? own.summed : all.states[front.first_child + child].eliminated;
    return {own, eliminated, place, front.delayed(), places_in_parent + own.first_border};
  }

  /// A warp calls `set(side, row, value)` for the matrix's entries in a column, and labels it, if it is one
  /// of the front's own pivots.
  template <class Set>
  RV_KERNEL void load_column(const DeviceFront<S>& front, LocalIndex column, Set set) const {
    if (column >= front.summed) return;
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
      const auto in_row = static_cast<S>(values[first + k]);
      set(0, row,
          all.sides() == 2 ? static_cast<S>(mirror_values[first + k]) : host::mirrored(in_row, all.symmetry));
      if (all.sides() == 2 && row > column) set(1, row, in_row);
    });
  }

  /// A warp labels a column that a child has delayed.
  RV_KERNEL void inherit_label(const DeviceFront<S>& front, const ChildRest<S>& child,
                               LocalIndex line) const {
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

/// A warp for each column of a large front. Its lanes look among the children for those that have the column.
template <class S>
struct AssembleFronts {
  static constexpr int occupancy = 4;
  FrontSources<S> sources;
  const FrontTile* tiles;

  RV_KERNEL void add(const DeviceFront<S>& front, LocalIndex j, const ChildRest<S>& child,
                     LocalIndex line) const {
    sync_warp();
    for (int side = 0; side < sources.all.sides(); ++side) {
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
  }

  template <class Warp>
  RV_KERNEL void add_delayed_column(Warp warp, const DeviceFront<S>& front, LocalIndex j) const {
    LocalIndex child = 0;
    LocalIndex place = 0;
    for (;; child += warp_size) {
      const int delayed = warp.sum([&](int lane) {
        return child + lane < front.children ? sources.child_rest(front, child + lane, 0).delayed() : 0;
      });
      if (j < place + delayed) break;
      place += delayed;
    }
    ChildRest<S> rest = sources.child_rest(front, child, place);
    while (j >= place + rest.delayed()) rest = sources.child_rest(front, ++child, place += rest.delayed());
    sources.inherit_label(front, rest, rest.first + j - place);
    add(front, j, rest, rest.first + j - place);
  }

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, Index item) const {
    const FrontTile tile = tiles[item / front_tile_rows<S>];
    const DeviceFront<S> front = sources.all.shapes[tile.front];
    const auto j = static_cast<LocalIndex>(tile.row * front_tile_rows<S> + item % front_tile_rows<S>);
    if (j >= front.size) return;
    if (j == 0)
      share_in_warp(0, 1, [&](int) { sources.all.states[tile.front] = state_at_start(front.summed); });
    for (int side = 0; side < sources.all.sides(); ++side) {
      S* target = front.column(side, j);
      const bool is_in_chunks = j < front.summed;
      share_in_warp(is_in_chunks ? start_of_chunk<S>(j) : j,
                    is_in_chunks ? static_cast<int>(front.stride()) : front.size,
                    [&](int i) { target[i] = S{}; });
    }
    if (j < front.delayed()) return add_delayed_column(warp, front, j);
    sync_warp();
    sources.load_column(front, j,
                        [&](int side, LocalIndex i, S value) { front.summed_column(side, j)[i] = value; });
    for (LocalIndex first = 0; first < front.children; first += warp_size) {
      auto lines = warp.template per_lane<LocalIndex>();
      LaneMask found = warp.ballot([&](int lane) {
        lines[lane] =
            first + lane < front.children ? sources.child_rest(front, first + lane, 0).border_line_at(j) : -1;
        return lines[lane] >= 0;
      });
      for (; found != 0; found &= found - 1)
        add(front, j, sources.child_rest(front, first + first_lane(found), 0),
            warp.broadcast(lines, first_lane(found)));
    }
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
    for (LocalIndex number = 0, place = 0; number < front.children; ++number) {
      const ChildRest<S> child = sources.child_rest(front, number, place);
      place += child.delayed();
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
    }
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
