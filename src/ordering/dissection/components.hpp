#pragma once

// Connected components, by a concurrent union-find (Jaiganesh and Burtscher, HPDC 2018). The greater root is
// always hooked under the lesser, so the result does not depend on the order of the unions.

#include "ordering/dissection/traversal.hpp"

namespace resolvent::detail::dissection {

/// The least vertex of each vertex's component, or no_vertex for those that are removed.
Buffer<LocalIndex> find_components(Backend& backend, const GraphView& graph, const bool* is_removed);

struct HookToLeastNeighbours {
  using Fold = Greatest<LocalIndex>;
  GraphView graph;
  const bool* is_removed;
  LocalIndex* parents;

  RV_KERNEL void visit(Item item, Index edge, Fold& distance) const {
    const LocalIndex other = graph.neighbours[edge];
    if (!is_removed[other]) distance += {item.vertex - other};
  }
  RV_KERNEL void finish(Item item, Fold distance) const {
    parents[item.vertex] = item.vertex - distance.value;
  }
};

struct FindRoots {
  const bool* is_removed;
  LocalIndex* parents;
  LocalIndex* roots;

  RV_KERNEL void operator()(LocalIndex vertex) const {
    roots[vertex] = is_removed[vertex] ? no_vertex : find_root(parents, vertex);
  }
};

/// Most edges lie within a tree of the first forest, and need no union.
struct UniteTrees {
  using Fold = Nothing;
  GraphView graph;
  const LocalIndex* roots;
  LocalIndex* parents;

  RV_KERNEL void visit(Item item, Index edge, Nothing& /*fold*/) const {
    const LocalIndex one = roots[item.vertex];
    const LocalIndex other = roots[graph.neighbours[edge]];
    if (other != no_vertex && other < one)
      join_sets(parents, one, other, [](LocalIndex root) { return root; });
  }
};

}  // namespace resolvent::detail::dissection
