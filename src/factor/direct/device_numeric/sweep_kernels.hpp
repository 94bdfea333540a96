#pragma once

// A sweep is one launch. A warp takes a tile of a front, and waits only for the results that the tile needs.
// Going forward, each row of each front leaves its result in a slot of its own, and a pivot's row adds up
// those of its label in a fixed order.

#include "factor/direct/device_numeric/device_front.hpp"
#include "factor/direct/device_numeric/sharing.hpp"
#include "factor/triangular/pending.hpp"
#include "vector/operator.hpp"

namespace resolvent::detail {

/// A warp's rows of a front, or going backward its columns. A long tile is shared by the warps of a team, of
/// which the last has the diagonal block and the others take the rest in turn.
struct SweepTile {
  static constexpr std::int16_t alone = -1;
  LocalIndex front;  ///< Negative in the padding before shared tiles.
  std::uint16_t number;
  std::int16_t part;

  RV_KERNEL LocalIndex first() const { return number * warp_size; }
  RV_KERNEL bool finishes() const { return part == alone || part == warps_in_team - 1; }

  /// `visit(block)` for this warp's share of so many blocks.
  template <class Visit>
  RV_KERNEL void for_each_block(int blocks, Visit visit) const {
    if (part == warps_in_team - 1) return;
    const int stride = part == alone ? 1 : warps_in_team - 1;
    RV_ROLLED
    for (int block = part == alone ? 0 : part; block < blocks; block += stride) visit(block);
  }

  /// Gives the warp that finishes a shared tile the others' sums too.
  template <class S, class Warp, class Values>
  RV_KERNEL void gather(Warp warp, Values& sums) const {
    if (part == alone) return;
    auto& parts = team_memory<Sums<Sums<S, warp_size>, warps_in_team>>();
    warp.each([&](int lane) { parts[part][lane] = sums[lane]; });
    sync_team();
    if (!finishes()) return;
    warp.each([&](int lane) {
      RV_UNROLL
      for (int other = 0; other < warps_in_team - 1; ++other) sums[lane] += parts[other][lane];
    });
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

/// Takes from each lane's sum the product of its line with the factors of the first `count` lanes. If the
/// factors are the sums themselves and the lines are strictly triangular, that is a substitution.
template <bool Ascends, class Warp, class Lines, class Values>
RV_KERNEL void subtract_lines(Warp warp, Lines& lines, int count, const Values& factors, Values& sums) {
  constexpr int together = 8;
  RV_UNROLL
  for (int group = 0; group < warp_size; group += together) {
    const int first = Ascends ? group : warp_size - together - group;
    if (first >= count) continue;
    RV_UNROLL
    for (int turn = 0; turn < together; ++turn) {
      const int k = first + (Ascends ? turn : together - 1 - turn);
      const auto factor = warp.broadcast(factors, k);
      warp.each([&](int lane) { sums[lane] -= lines[lane][k] * factor; });
    }
  }
}

/// Takes entry k of all the lanes' lines from the sum of lane k. On a GPU, pairs of lanes trade halves.
template <class S, class Warp, class Lines, class Values>
RV_KERNEL void subtract_across_lanes([[maybe_unused]] Warp warp, Lines& lines, Values& sums) {
#ifdef RV_ON_GPU
  const int lane = warp.lane();
  auto& own = lines[lane];
  RV_UNROLL
  for (int bit = warp_bits - 1; bit >= 0; --bit) {
    const int half = 1 << bit;
    const bool keeps_upper = (lane & half) != 0;
    RV_UNROLL
    for (int k = 0; k < warp_size / 2; ++k) {
      if (k >= half) continue;
      const typename Warp::template PerLane<S> given{keeps_upper ? own[k] : own[k + half]};
      own[k] = (keeps_upper ? own[k + half] : own[k]) + warp.broadcast(given, lane ^ half);
    }
  }
  sums[lane] -= own[0];
#else
  for (const auto& line : lines) warp.each([&](int k) { sums[k] -= line[k]; });
#endif
}

template <class S>
struct ForwardTiles {
  static constexpr CpuRole cpu_role = CpuRole::set_up;
  static constexpr int occupancy = sizeof(S) > 8 ? 1 : 2;
  const SweepTile* tiles;
  DeviceFronts<S> all;
  int side;
  const Index* slot_offsets;  ///< Of each label's list in `border_slots`.
  const Index* border_slots;
  Index first_summed_slot;  ///< The borders' slots come first.
  Columns<const S> b;
  Columns<S> slots;  ///< Pending.
  StopFlags stopped;

  RV_KERNEL S sum_of_slots(int column, Index first, Index end, int stride) const {
    constexpr int together = 4;
    S sum{};
    for (; first < end; first += together * stride) {
      Sums<S, together> found;
      RV_UNROLL
      for (int k = 0; k < together; ++k) {
        if (first + k * stride < end)
          found[k] = load_published(slots[column] + border_slots[first + k * stride]);
      }
      RV_UNROLL
      for (int k = 0; k < together; ++k) {
        sum += Pending<S>::is(found[k]) ? Pending<S>::await(slots[column] + border_slots[first + k * stride])
                                        : found[k];
      }
    }
    return sum;
  }

  /// What the earlier fronts have left of b in each fully summed row. The whole warp adds up a long list.
  template <class Warp, class Values>
  RV_KERNEL void collect(Warp warp, int column, const DeviceFront<S>& front, LocalIndex first,
                         Values& sums) const {
    constexpr Index long_list = 4 * warp_size;
    auto lists = warp.template per_lane<Both<Index>>();
    warp.each([&](int lane) {
      if (first + lane >= front.summed) return;
      const SummedLine line = all.line(side, front.first_summed + first + lane);
      if (line.source >= 0) {
        sums[lane] = Pending<S>::await(slots[column] + first_summed_slot + line.source);
        return;
      }
      lists[lane] = {slot_offsets[line.label], slot_offsets[line.label + 1]};
      sums[lane] = b[column][line.label];
      if (lists[lane].second - lists[lane].first < long_list)
        sums[lane] += sum_of_slots(column, lists[lane].first, lists[lane].second, 1);
    });
    LaneMask owners =
        warp.ballot([&](int lane) { return lists[lane].second - lists[lane].first >= long_list; });
    for (; owners != 0; owners &= owners - 1) {
      const Both<Index> list = warp.broadcast(lists, first_lane(owners));
      auto parts = warp.template per_lane<S>();
      warp.each(
          [&](int lane) { parts[lane] = sum_of_slots(column, list.first + lane, list.second, warp_size); });
      warp.sum_groups(parts, warp_size);
      const S total = warp.broadcast(parts, 0);
      warp.each([&](int lane) {
        if (lane == first_lane(owners)) sums[lane] += total;
      });
    }
  }

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, int column, Index index) const {
    const SweepTile tile = tiles[index];
    if (stopped[column] || tile.front < 0) return;
    const DeviceFront<S> front = all.shapes[tile.front];
    const LocalIndex eliminated = all.states[tile.front].eliminated;
    const LocalIndex first = tile.first();

    S* unknowns = slots[column] + first_summed_slot + front.first_summed;
    const auto lines_from = [&](LocalIndex start) {
      const PackedColumns<const S> block = front.summed_from(side, start);
      return load_lines<S>(warp, [&](int lane, int k) {
        const int count = first + lane < front.size ? std::min(eliminated, first + lane) - start : 0;
        return k < count ? load_streaming(block[k] + first + lane) : S{};
      });
    };

    auto sums = warp.template per_lane<S>();
    if (tile.finishes() && first < front.summed) {
      warp.each([&](int lane) {
        if (first + lane < eliminated) prefetch(front.summed_column(side, first + lane) + first + lane);
      });
      collect(warp, column, front, first, sums);
    }
    tile.for_each_block(static_cast<int>(ceil_div(std::min(eliminated, first), warp_size)), [&](int block) {
      const LocalIndex start = block * warp_size;
      auto lines = lines_from(start);
      auto known = warp.template per_lane<S>();
      warp.each([&](int lane) {
        if (start + lane < eliminated) known[lane] = Pending<S>::await(unknowns + start + lane);
      });
      subtract_lines<true>(warp, lines, eliminated - start, known, sums);
    });
    auto lines = warp.template per_lane<Sums<S, warp_size>>();
    if (tile.finishes() && first < eliminated) lines = lines_from(first);
    tile.template gather<S>(warp, sums);
    if (!tile.finishes()) return;
    subtract_lines<true>(warp, lines, eliminated - first, sums, sums);
    warp.each([&](int lane) {
      const LocalIndex row = first + lane;
      if (row >= front.size) return;
      Pending<S>::deliver(
          row < front.summed ? unknowns + row : slots[column] + front.first_border + row - front.summed,
          sums[lane]);
    });
  }
};

/// The farthest rows come first, since their unknowns are known the soonest.
template <class S>
struct BackwardTiles {
  static constexpr CpuRole cpu_role = CpuRole::set_up;
  static constexpr int occupancy = sizeof(S) > 8 ? 1 : 2;
  const SweepTile* tiles;
  DeviceFronts<S> all;
  int side;
  const LocalIndex* borders;
  Columns<const S> y;  ///< By fully summed places.
  Columns<S> x;        ///< By labels, and pending.
  StopFlags stopped;

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, int column, Index index) const {
    const SweepTile tile = tiles[index];
    if (stopped[column] || tile.front < 0) return;
    const DeviceFront<S> front = all.shapes[tile.front];
    const LocalIndex first = tile.first();
    const int count = std::min(all.states[tile.front].eliminated - first, int{warp_size});
    if (count <= 0) return;
    const PackedColumns<const S> columns = front.summed_from(side, first);
    const auto unknown_of = [&](LocalIndex row) {
      return x[column] + (row < front.summed ? all.line(side, front.first_summed + row).label
                                             : borders[front.first_border + row - front.summed]);
    };

    auto sums = warp.template per_lane<S>();
    auto results = warp.template per_lane<S*>();
    warp.each([&](int lane) {
      if (lane >= count || !tile.finishes()) return;
      prefetch(columns[lane] + first + lane);
      const Index place = front.first_summed + first + lane;
      sums[lane] = host::mirrored(all.pivots[place].times(y[column] + place), all.symmetry);
      results[lane] = unknown_of(first + lane);
    });
    const int blocks = static_cast<int>(ceil_div(front.size - first - count, warp_size));
    tile.for_each_block(blocks, [&](int block) {
      const LocalIndex start = first + count + (blocks - 1 - block) * warp_size;
      auto lines = load_lines<S>(warp, [&](int lane, int k) {
        return k < (start + lane < front.size ? count : 0) ? load_streaming(columns[k] + start + lane) : S{};
      });
      warp.each([&](int lane) {
        const S known = start + lane < front.size ? Pending<S>::await(unknown_of(start + lane)) : S{};
        RV_UNROLL
        for (int k = 0; k < warp_size; ++k) lines[lane][k] *= known;
      });
      subtract_across_lanes<S>(warp, lines, sums);
    });
    auto lines = warp.template per_lane<Sums<S, warp_size>>();
    if (tile.finishes()) {
      lines = load_lines<S>(
          warp, [&](int lane, int k) { return lane < k && k < count ? columns[lane][first + k] : S{}; });
    }
    tile.template gather<S>(warp, sums);
    if (!tile.finishes()) return;
    subtract_lines<false>(warp, lines, count, sums, sums);
    warp.each([&](int lane) {
      if (lane < count) Pending<S>::deliver(results[lane], sums[lane]);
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

/// Lists each border's labels and slots, the deepest fronts first.
template <class S>
struct ListBorderSlots {
  const DeviceFront<S>* fronts;
  Index count;
  const Index* starts;
  const LocalIndex* borders;
  Index* labels;
  Index* slots;

  template <class Warp>
  RV_KERNEL void operator()(Warp /*warp*/, Index turn) const {
    const DeviceFront<S>& front = fronts[count - 1 - turn];
    share_in_warp(0, front.border(), [&](int i) {
      labels[starts[turn] + i] = borders[front.first_border + i];
      slots[starts[turn] + i] = front.first_border + i;
    });
  }
};

struct FindSlotOffset {
  const Index* sorted_labels;
  Index count;

  RV_KERNEL Index operator()(Index label) const { return lower_bound(sorted_labels, 0, count, label); }
};

}  // namespace resolvent::detail
