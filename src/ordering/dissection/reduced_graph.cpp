#include "ordering/dissection/reduced_graph.hpp"

#include "core/algorithms.hpp"
#include "ordering/dissection/contraction.hpp"

namespace resolvent::detail::dissection {

ReducedGraph::ReducedGraph(Backend& backend, const Pattern& graph, const LocalIndex* partners)
    : backend_(backend),
      view_{static_cast<LocalIndex>(graph.rows), graph.entries, graph.offsets, graph.columns} {
  if (partners == nullptr) return;
  Contraction pairs = contract(backend, view_, partners);
  replace({std::move(pairs.graph), std::move(pairs.images)});
}

void ReducedGraph::replace(Reduction reduction) {
  graph_ = std::move(reduction.graph);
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
