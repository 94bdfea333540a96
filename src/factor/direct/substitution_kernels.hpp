#pragma once

// A sweep is one launch. A warp takes a tile of a panel, and waits only for the results that the tile needs.
// Going forward, a panel leaves its products in slots of its own, which their rows then add up in a fixed
// order.

#include "factor/direct/panels.hpp"
#include "factor/triangular/pending.hpp"
#include "vector/operator.hpp"

namespace resolvent::detail {

/// A warp's share of a panel: some of its rows, all of which are pivots or none.
struct PanelTile {
  FactorPanel panel;  ///< Its first value is that of the trapezoid that the sweep uses.
  LocalIndex first;

  RV_KERNEL bool has_pivots() const { return first < panel.pivots; }
  RV_KERNEL int size() const {
    const int left = (has_pivots() ? panel.pivots : panel.rows) - first;
    return left < warp_size ? left : warp_size;
  }
};

/// Each lane loads a line of up to a warp's entries, before the warp waits for their factors.
template <class S, class Warp, class Entry>
RV_KERNEL auto load_lines(Warp warp, Entry entry) {
  auto lines = warp.template per_lane<Sums<S, warp_size>>();
  warp.each([&](int lane) {
    RV_UNROLL
    for (int k = 0; k < warp_size; ++k) lines[lane][k] = entry(lane, k);
  });
  return lines;
}

/// Takes the product of each lane's line with all the lanes' factors from its sum. If the factors are the
/// sums themselves and the lines are strictly triangular, that is a substitution.
template <bool Ascends, class Warp, class Lines, class Values>
RV_KERNEL void subtract_lines(Warp warp, Lines& lines, const Values& factors, Values& sums) {
  RV_UNROLL
  for (int turn = 0; turn < warp_size; ++turn) {
    const int k = Ascends ? turn : warp_size - 1 - turn;
    const auto factor = warp.broadcast(factors, k);
    warp.each([&](int lane) { sums[lane] -= lines[lane][k] * factor; });
  }
}

template <class S>
struct ForwardTiles {
  static constexpr int occupancy = is_complex<S> ? 1 : 2;
  const PanelTile* tiles;
  const S* values;
  const Index* slot_offsets;  ///< Of each step's list in `slots_by_step`.
  const Index* slots_by_step;
  Columns<const S> b;
  Columns<S> y;  ///< Pending, as the slots are.
  Columns<S> slots;
  StopFlags stopped;

  RV_KERNEL S right_hand_side(int column, Index step) const {
    constexpr int together = 4;
    S sum = b[column][step];
    for (Index first = slot_offsets[step], end = slot_offsets[step + 1]; first < end; first += together) {
      Sums<S, together> found;
      RV_UNROLL
      for (int k = 0; k < together; ++k)
        found[k] = first + k < end ? load_published(slots[column] + slots_by_step[first + k]) : S{};
      RV_UNROLL
      for (int k = 0; k < together; ++k)
        sum +=
            Pending<S>::is(found[k]) ? Pending<S>::await(slots[column] + slots_by_step[first + k]) : found[k];
    }
    return sum;
  }

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, int column, Index index) const {
    if (stopped[column]) return;
    const PanelTile tile = tiles[index];
    const FactorPanel& panel = tile.panel;
    S* unknowns = y[column] + panel.first_step;
    auto sums = warp.template per_lane<S>();
    warp.each([&](int lane) {
      if (tile.has_pivots() && lane < tile.size())
        sums[lane] = right_hand_side(column, panel.first_step + tile.first + lane);
    });
    for (int first = 0; first < panel.pivots && first <= tile.first; first += warp_size) {
      auto lines = load_lines<S>(warp, [&](int lane, int k) {
        const bool is_below = lane < tile.size() && first + k < panel.pivots && first + k < tile.first + lane;
        return is_below ? values[panel.first_value + tile.first + lane + Index{panel.rows} * (first + k)]
                        : S{};
      });
      if (first == tile.first) {
        subtract_lines<true>(warp, lines, sums, sums);
        break;
      }
      auto known = warp.template per_lane<S>();
      warp.each([&](int lane) {
        if (first + lane < panel.pivots) known[lane] = Pending<S>::await(unknowns + first + lane);
      });
      subtract_lines<true>(warp, lines, known, sums);
    }
    S* results = tile.has_pivots() ? unknowns : slots[column] + panel.first_index;
    warp.each([&](int lane) {
      if (lane < tile.size()) Pending<S>::deliver(results + tile.first + lane, sums[lane]);
    });
  }
};

/// The tiles are those of the pivots. The farthest rows come first, since their unknowns are known the
/// soonest.
template <class S>
struct BackwardTiles {
  static constexpr int occupancy = is_complex<S> ? 1 : 2;
  const PanelTile* tiles;
  const S* values;
  const LocalIndex* steps;
  const InversePivot<S>* pivots;
  bool conjugates;
  Columns<const S> y;
  Columns<S> x;  ///< Pending.
  StopFlags stopped;

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, int column, Index index) const {
    if (stopped[column]) return;
    const PanelTile tile = tiles[index];
    const FactorPanel& panel = tile.panel;
    const Index first_step = panel.first_step + tile.first;
    auto sums = warp.template per_lane<S>();
    warp.each([&](int lane) {
      if (lane >= tile.size()) return;
      const S divided = pivots[first_step + lane].times(y[column] + first_step + lane);
      sums[lane] = conjugates ? conj(divided) : divided;
    });
    const auto lines_of = [&](LocalIndex first, LocalIndex end) {
      return load_lines<S>(warp, [&](int lane, int k) {
        const bool is_below = lane < tile.size() && first + k < end && first + k > tile.first + lane;
        return is_below ? values[panel.first_value + first + k + Index{panel.rows} * (tile.first + lane)]
                        : S{};
      });
    };
    const LocalIndex below = tile.first + tile.size();
    for (LocalIndex round = (panel.rows - below + warp_size - 1) / warp_size; round-- > 0;) {
      const LocalIndex first = below + round * warp_size;
      auto lines = lines_of(first, panel.rows);
      auto known = warp.template per_lane<S>();
      warp.each([&](int lane) {
        if (first + lane < panel.rows)
          known[lane] = Pending<S>::await(x[column] + steps[panel.first_index + first + lane]);
      });
      subtract_lines<false>(warp, lines, known, sums);
    }
    auto lines = lines_of(tile.first, below);
    subtract_lines<false>(warp, lines, sums, sums);
    warp.each([&](int lane) {
      if (lane < tile.size()) Pending<S>::deliver(x[column] + first_step + lane, sums[lane]);
    });
  }
};

/// Readies the results and the tickets of a sweep.
template <class S>
struct ExpectResults {
  Index size;
  Columns<S> results;
  unsigned* tickets;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    if (team.index() == 0 && team.leads()) tickets[team.column()] = 0;
    team.generate(size, results[team.column()], [](Index) { return Pending<S>::value(); });
  }
};

/// Scales b, and puts it in the order of the steps.
template <class V>
struct IntoSteps {
  Index size;
  const StepOrigin* origins;
  bool conjugates;
  Columns<const V> in;
  Columns<Wide<V>> out;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    team.for_each(size, [&](Index step) {
      const Wide<V> value = widen(in[team.column()][origins[step].index]) * origins[step].scale;
      out[team.column()][step] = conjugates ? conj(value) : value;
    });
  }
};

template <class V>
struct OutOfSteps {
  Index size;
  const StepOrigin* origins;
  bool conjugates;
  Columns<const Wide<V>> in;
  Columns<V> out;
  StopFlags stopped;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    if (stopped[team.column()]) return;
    team.for_each(size, [&](Index step) {
      const auto value = static_cast<V>(in[team.column()][step] * origins[step].scale);
      out[team.column()][origins[step].index] = conjugates ? conj(value) : value;
    });
  }
};

}  // namespace resolvent::detail
