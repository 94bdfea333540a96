#pragma once

// Sweep cuts. Given a level for each vertex, a threshold t makes a side of the vertices at t or above, and a
// separator of their other neighbours. One pass over the edges measures the cuts of all thresholds.

#include "ordering/dissection/separator/cut_cost.hpp"
#include "ordering/dissection/separator/levels.hpp"

namespace resolvent::detail::dissection {

/// The best threshold of a task, and a band around it in which to seek a better cut.
struct SweepCut {
  CutCost cost;
  int threshold;
  int band_begin;  ///< The levels below it are the sink.
  int band_end;    ///< The levels from it on are the source.
  int layers;      ///< The band's weight over the separator's.
  int weight;      ///< The separator's.
};

/// A cut for each task. Its band reaches up to `band_layers` times its weight to either side.
Buffer<SweepCut> sweep(Backend& backend, const GraphView& graph, const PartsView& parts, int trials,
                       const Level* levels, int band_layers);

struct CutTotals {
  Index weight = 0;
  Index layers = 0;

  RV_KERNEL void operator+=(const CutTotals& other) {
    weight += other.weight;
    layers += other.layers;
  }
};

/// Blocks.
CutTotals add_up(Backend& backend, const SweepCut* cuts, Index count);

struct AddUpCuts {
  using Sum = CutTotals;
  const SweepCut* cuts;

  RV_KERNEL void operator()(Index task, Sum& sum) const { sum += {cuts[task].weight, cuts[task].layers}; }
};

/// The weight of the vertices at a level, and of those whose closed neighbourhoods reach up to just that
/// level. Summed over the levels below t, they are the weight off the upper side, and that of the lower side.
struct LevelWeights {
  int own;
  int reach;
};

struct WeighLevels {
  using Fold = Greatest<int>;
  GraphView graph;
  PartsView parts;
  const Level* levels;
  LevelWeights* histograms;

  RV_KERNEL bool reads(Item item) const { return levels[item.index()] != top_level; }
  RV_KERNEL void visit(Item item, Index edge, Fold& reach) const {
    reach += {levels[item.first + graph.neighbours[edge]]};
  }
  RV_KERNEL void finish(Item item, Fold reach) const {
    const int own = levels[item.index()];
    reach += {own};
    LevelWeights* histogram = histograms + parts.task(item) * level_count;
    atomic_tally(&histogram[own].own, graph.weight(item.vertex));
    atomic_tally(&histogram[reach.value].reach, graph.weight(item.vertex));
  }
};

struct ChooseThresholds {
  static constexpr int occupancy = 4;
  static constexpr int levels_for_a_lane = level_count / warp_size;
  const LevelWeights* histograms;
  int band_layers;
  SweepCut* cuts;

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, Index task) const {
    auto below = warp.template scratch<LevelWeights, level_count + 1>();
    accumulate(warp, histograms + task * level_count, &below[0]);
    SweepCut cut = cheapest(warp, &below[0]);
    place_band(warp, &below[0], cut);
    warp.each([&](int lane) {
      if (lane == 0) cuts[task] = cut;
    });
    warp.sync();
  }

  template <class Warp>
  RV_KERNEL static SweepCut cheapest(Warp warp, const LevelWeights* below) {
    const int whole = below[level_count].own;
    auto best = warp.template per_lane<SweepCut>();
    warp.each([&](int lane) {
      best[lane] = {.cost = no_cut};
      for (int t = lane * levels_for_a_lane; t < (lane + 1) * levels_for_a_lane; ++t) {
        const auto [rest, lower] = below[t];
        if (rest == 0 || rest == whole) continue;
        const CutCost cost = cut_cost(rest - lower, whole - rest, lower, whole);
        if (cost < best[lane].cost) best[lane] = {.cost = cost, .threshold = t, .weight = rest - lower};
      }
    });
    const CutCost least = warp.min([&](int lane) { return best[lane].cost; });
    return warp.broadcast(best, first_lane(warp.ballot([&](int lane) { return best[lane].cost == least; })));
  }

  /// The band is centred on the cut, as far as that leaves enough weight in the source and the sink.
  template <class Warp>
  RV_KERNEL void place_band(Warp warp, const LevelWeights* below, SweepCut& cut) const {
    constexpr Index greatest_radius_percent = 15;
    constexpr Index least_terminal_percent = 30;
    const auto levels_within = [&](Index weight) {
      return warp.sum([&](int lane) {
        int count = 0;
        for (int t = lane + 1; t <= level_count; t += warp_size) count += below[t].own <= weight ? 1 : 0;
        return count;
      });
    };
    const Index whole = below[level_count].own;
    const Index radius = std::min(Index{band_layers} * cut.weight, whole * greatest_radius_percent / 100);
    const Index margin = whole * least_terminal_percent / 100 + radius;
    const Index centre =
        std::max(margin, std::min(Index{below[cut.threshold].own - cut.weight / 2}, whole - margin));
    cut.band_begin = std::min(levels_within(centre - radius) + 1, +top_level);
    cut.band_end = std::max(levels_within(centre + radius), cut.band_begin);
    cut.layers = (below[cut.band_end].own - below[cut.band_begin].own) / std::max(cut.weight, 1);
  }

  /// below[t] is the sum of the histogram's levels under t.
  template <class Warp>
  RV_KERNEL static void accumulate(Warp warp, const LevelWeights* histogram, LevelWeights* below) {
    const auto add = [](LevelWeights a, LevelWeights b) {
      return LevelWeights{a.own + b.own, a.reach + b.reach};
    };
    warp.each([&](int lane) {
      LevelWeights sum{};
      for (int t = lane * levels_for_a_lane; t < (lane + 1) * levels_for_a_lane; ++t)
        below[t + 1] = sum = add(sum, histogram[t]);
      if (lane == 0) below[0] = {};
    });
    warp.sync();
    auto before = warp.template per_lane<LevelWeights>();
    warp.each([&](int lane) {
      for (int other = 1; other <= lane; ++other)
        before[lane] = add(before[lane], below[other * levels_for_a_lane]);
    });
    warp.sync();
    warp.each([&](int lane) {
      for (int t = lane * levels_for_a_lane; t < (lane + 1) * levels_for_a_lane; ++t)
        below[t + 1] = add(below[t + 1], before[lane]);
    });
    warp.sync();
  }
};

}  // namespace resolvent::detail::dissection
