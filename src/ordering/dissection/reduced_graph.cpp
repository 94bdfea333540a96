#include "ordering/dissection/reduced_graph.hpp"

#include <algorithm>

#include "backend/cpu/threads.hpp"
#include "core/algorithms.hpp"
#include "ordering/dissection/contraction.hpp"

namespace resolvent::detail::dissection {
namespace {

/// Edge tables leave a row in any order, and the host's searches break ties by a neighbour's place.
void sort_rows(Backend& cpu, Graph& graph) {
  constexpr Index together = 4096;
  const Index* offsets = graph.offsets.data();
  LocalIndex* neighbours = graph.neighbours.data();
  Threads(cpu).share(ceil_div(graph.size(), together), [&](Index task, int) {
    for (Index row = task * together; row < std::min<Index>(graph.size(), (task + 1) * together); ++row)
      std::sort(neighbours + offsets[row], neighbours + offsets[row + 1]);
  });
  graph.edge_weights = {};
}

}  // namespace

ReducedGraph::ReducedGraph(Backend& backend, const Pattern& graph, const LocalIndex* partners)
    : backend_(backend),
      view_{static_cast<LocalIndex>(graph.rows), graph.entries, graph.offsets, graph.columns} {
  if (partners == nullptr) return;
  Contraction pairs = contract(backend, view_, partners);
  replace({std::move(pairs.graph), std::move(pairs.images)});
}

void ReducedGraph::replace(Reduction reduction) {
  graph_ = std::move(reduction.graph);
  if (!backend_.is_accelerator() && graph_.edge_weights.size() > 0) sort_rows(backend_, graph_);
  view_ = graph_.view();
  images_.push_back(std::move(reduction.images));
}

Buffer<LocalIndex> ReducedGraph::expand(Buffer<LocalIndex> steps) && {
  for (; !images_.empty(); images_.pop_back()) {
    const Index size = images_.back().size();
    const Buffer<Index> keys(backend_, size);
    const Buffer<Index> vertices(backend_, size);
    each(backend_, size,
         KeyByImage{images_.back().data(), steps.data(), static_cast<LocalIndex>(steps.size()), keys.data(),
                    vertices.data()});
    sort_by_key(backend_, keys.data(), vertices.data(), size, steps.size() + 2);
    steps = {backend_, size};
    each(backend_, size, Invert<Index>{vertices.data(), steps.data()});
  }
  Buffer<LocalIndex> order(backend_, steps.size());
  each(backend_, steps.size(), Invert<LocalIndex>{steps.data(), order.data()});
  backend_.wait();
  return order;
}

}  // namespace resolvent::detail::dissection
