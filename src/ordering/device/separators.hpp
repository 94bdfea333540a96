#pragma once

// Finds a vertex separator in every part of a graph at once.

#include "ordering/device/sweep.hpp"

namespace resolvent::detail::dissection {

/// A flag for each vertex. Each part has at least one in its separator. Blocks.
Buffer<bool> find_separators(Backend& backend, const GraphView& graph, const PartsView& parts, int depth);

/// Takes each part's cheapest cut. A part that has none is all separator.
struct MarkSeparators {
  using Fold = Greatest<int>;
  GraphView graph;
  PartsView parts;
  const Level* levels;
  const SweepCut* cuts;
  const int* winners;
  bool* in_separator;

  RV_KERNEL int winner(Item item) const { return winners[parts.of_vertex[item.vertex]]; }
  RV_KERNEL int level(Item item, LocalIndex vertex) const {
    return levels[Index{winner(item)} * graph.size + vertex];
  }
  RV_KERNEL const SweepCut& cut(Item item) const {
    return cuts[Index{winner(item)} * parts.count + parts.of_vertex[item.vertex]];
  }
  RV_KERNEL bool reads(Item item) const { return level(item, item.vertex) < cut(item).threshold; }
  RV_KERNEL void visit(Item item, Index edge, Fold& reach) const {
    reach += {level(item, graph.neighbours[edge])};
  }
  RV_KERNEL void finish(Item item, Fold reach) const {
    in_separator[item.vertex] = cut(item).cost == no_cut || reach.value >= cut(item).threshold;
  }
};

struct ChooseWinners {
  LocalIndex parts;
  int candidates;
  const SweepCut* cuts;
  int* winners;

  RV_KERNEL void operator()(LocalIndex part) const {
    int best = 0;
    for (int other = 1; other < candidates; ++other) {
      if (cuts[Index{other} * parts + part].cost < cuts[Index{best} * parts + part].cost) best = other;
    }
    winners[part] = best;
  }
};

}  // namespace resolvent::detail::dissection
