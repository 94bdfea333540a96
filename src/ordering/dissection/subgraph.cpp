#include "ordering/dissection/subgraph.hpp"

#include "core/algorithms.hpp"

namespace resolvent::detail::dissection {

Graph induced_subgraph(Backend& backend, const GraphView& graph, const LocalIndex* images, LocalIndex size) {
  Graph kept(backend, size);
  fold_rows(backend, graph, CountKeptEdges{graph, images, kept.offsets.data(), kept.weights.data()});
  exclusive_scan(backend, kept.offsets.data(), size);
  kept.neighbours = {backend, read_back(backend, kept.offsets.data() + size)};
  each(backend, graph.size, CopyKeptEdges{graph, images, kept.offsets.data(), kept.neighbours.data()});
  return kept;
}

}  // namespace resolvent::detail::dissection
