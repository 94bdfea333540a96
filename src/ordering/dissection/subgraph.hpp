#pragma once

// The subgraph that some vertices induce.

#include "ordering/dissection/traversal.hpp"

namespace resolvent::detail::dissection {

/// `images` numbers the `size` vertices that stay, and is negative for the others. Loops and the edges'
/// weights are dropped. Blocks.
Graph induced_subgraph(Backend& backend, const GraphView& graph, const LocalIndex* images, LocalIndex size);

struct CountKeptEdges {
  using Fold = int;
  GraphView graph;
  const LocalIndex* images;
  Index* degrees;
  int* weights;

  RV_KERNEL bool reads(Item item) const { return images[item.vertex] >= 0; }
  RV_KERNEL void visit(Item item, Index edge, int& degree) const {
    const LocalIndex other = graph.neighbours[edge];
    degree += images[other] >= 0 && other != item.vertex ? 1 : 0;
  }
  RV_KERNEL void finish(Item item, int degree) const {
    if (!reads(item)) return;
    degrees[images[item.vertex]] = degree;
    weights[images[item.vertex]] = graph.weight(item.vertex);
  }
};

struct CopyKeptEdges {
  GraphView graph;
  const LocalIndex* images;
  const Index* offsets;
  LocalIndex* neighbours;

  RV_KERNEL void operator()(LocalIndex vertex) const {
    const LocalIndex own = images[vertex];
    if (own < 0) return;
    Index next = offsets[own];
    for (Index edge = graph.offsets[vertex], end = graph.offsets[vertex + 1]; edge < end; ++edge) {
      const LocalIndex other = images[graph.neighbours[edge]];
      if (other >= 0 && other != own) neighbours[next++] = other;
    }
  }
};

}  // namespace resolvent::detail::dissection
