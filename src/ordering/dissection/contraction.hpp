#pragma once

// Contracts clusters of vertices.

#include "ordering/dissection/edge_tables.hpp"

namespace resolvent::detail::dissection {

/// The clusters are numbered in the order of their roots. The weights of vertices and of edges are summed.
struct Contraction : Reduction {
  /// TwoCounts, whose vertices are the roots before each vertex of the larger graph.
  Buffer<Index> roots_before;
};

/// The clusters are the trees of a forest, in which a root is its own parent, or the lesser of two vertices
/// that are each other's. Blocks.
Contraction contract(Backend& backend, const GraphView& graph, const LocalIndex* parents);

struct MeasureClusters {
  GraphView graph;
  const LocalIndex* parents;
  LocalIndex* roots;
  Index* counts;

  RV_KERNEL void operator()(LocalIndex vertex) const {
    LocalIndex root = vertex;
    while (parents[parents[root]] != root) root = parents[root];
    root = std::min(root, parents[root]);
    roots[vertex] = root;
    atomic_add(counts + root, TwoCounts::of(root == vertex, EdgeTablesView::room_for(graph.degree(vertex))));
  }
};

struct NumberClusters {
  GraphView graph;
  const Index* counts;
  LocalIndex* images;  ///< At first, the roots.
  Index* table_offsets;
  int* weights;

  RV_KERNEL void operator()(LocalIndex vertex) const {
    const LocalIndex root = images[vertex];
    const LocalIndex cluster = images[vertex] = TwoCounts::vertices(counts[root]);
    atomic_add(weights + cluster, graph.weight(vertex));
    if (root == vertex) table_offsets[cluster + 1] = TwoCounts::others(counts[root + 1]);
    if (vertex == 0) table_offsets[0] = 0;
  }
};

struct JoinClusters {
  using Fold = Nothing;
  GraphView graph;
  const LocalIndex* images;
  EdgeTablesView tables;

  RV_KERNEL void visit(Item item, Index edge, Nothing& /*fold*/) const {
    const LocalIndex own = images[item.vertex];
    const LocalIndex other = images[graph.neighbours[edge]];
    if (other != own) tables.insert(own, other, graph.edge_weight(edge));
  }
};

}  // namespace resolvent::detail::dissection
