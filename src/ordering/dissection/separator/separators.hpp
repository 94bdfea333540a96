#pragma once

// Finds a vertex separator in every part of a graph at once. It is the cheapest sweep cut of three kinds of
// levels: a diffusion from a coarse bisection, the heights of a flow around that, and plain distances.

#include "ordering/dissection/separator/sweep.hpp"

namespace resolvent::detail::dissection {

enum class Effort { quick, thorough };

/// What the levels of one dissection so far have shown the next to be worth.
struct SeparatorPlan {
  Effort effort = Effort::quick;
  int depth = 0;
  int next_search = 0;  ///< The depth at which distances are next tried.
};

/// A flag for each vertex. Each part has at least one in its separator. It leaves the next level's plan.
/// Blocks.
Buffer<bool> find_separators(Backend& backend, const GraphView& graph, const PartsView& parts,
                             SeparatorPlan& plan, const FactorWatch& watch);

/// The same on the CPU, where each thread runs the kernels alone on a batch of parts. A batch stays in the
/// cache, and no thread waits for the others after each kernel. The batches do not depend on the threads.
Buffer<bool> find_separators_in_batches(Backend& cpu, const GraphView& graph, const PartsView& parts,
                                        SeparatorPlan& plan, const FactorWatch& watch);

/// Where a trial has a part's cheapest cut so far, copies its levels.
struct KeepCheapest {
  LocalIndex size;
  PartsView parts;
  int trials;
  const Level* levels;
  const SweepCut* cuts;
  const SweepCut* earlier_cuts;  ///< Null at first.
  Level* best_levels;
  SweepCut* best_cuts;

  RV_KERNEL void operator()(LocalIndex vertex) const {
    const LocalIndex part = parts.of_vertex[vertex];
    const SweepCut* best = earlier_cuts != nullptr ? earlier_cuts + part : nullptr;
    for (Index trial = 0; trial < trials; ++trial) {
      const SweepCut* cut = cuts + trial * parts.count + part;
      if (best != nullptr && best->cost <= cut->cost) continue;
      best = cut;
      best_levels[vertex] = levels[trial * size + vertex];
    }
    if (vertex == parts.starts[part]) best_cuts[part] = *best;
  }
};

/// A part that has no cut is all separator.
struct MarkSeparators {
  using Fold = Greatest<int>;
  GraphView graph;
  PartsView parts;
  const Level* levels;
  const SweepCut* cuts;
  bool* in_separator;

  RV_KERNEL bool reads(Item item) const { return levels[item.vertex] < cuts[parts.task(item)].threshold; }
  RV_KERNEL void visit(Item /*item*/, Index edge, Fold& reach) const {
    reach += {levels[graph.neighbours[edge]]};
  }
  RV_KERNEL void finish(Item item, Fold reach) const {
    const SweepCut& cut = cuts[parts.task(item)];
    in_separator[item.vertex] = cut.cost == no_cut || reach.value >= cut.threshold;
  }
};

}  // namespace resolvent::detail::dissection
