#include "ordering/device/dissection.hpp"

#include <vector>

#include "core/algorithms.hpp"
#include "ordering/device/compression.hpp"
#include "ordering/device/contraction.hpp"
#include "ordering/device/elimination.hpp"
#include "ordering/device/expansion.hpp"
#include "ordering/device/minimum_degree.hpp"
#include "ordering/device/splitting.hpp"

namespace resolvent::detail {
namespace dissection {
namespace {

/// A graph that is reduced again and again. Only the last is kept, with the way back from each.
class ReducedGraph {
 public:
  ReducedGraph(Backend& backend, const GraphView& graph) : backend_(backend), view_(graph) {}

  const GraphView& view() const { return view_; }

  void replace(Reduction reduction) {
    graph_ = std::move(reduction.graph);
    view_ = graph_.view();
    images_.push_back(std::move(reduction.images));
  }

  /// The first graph's steps, from the last's. Vertices with one image stay together.
  Buffer<LocalIndex> expand(Buffer<LocalIndex> steps) && {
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
    return steps;
  }

 private:
  Backend& backend_;
  GraphView view_;
  Graph graph_;
  std::vector<Buffer<LocalIndex>> images_;
};

Buffer<LocalIndex> find_steps(Backend& backend, const GraphView& graph, const LocalIndex* partners,
                              const FactorWatch& watch) {
  ReducedGraph reduced(backend, graph);
  if (partners != nullptr) {
    Contraction pairs = contract(backend, graph, partners);
    reduced.replace({std::move(pairs.graph), std::move(pairs.images)});
  }
  reduced.replace(merge_twins(backend, reduced.view()));
  if (auto sparse = without_dense_rows(backend, reduced.view())) reduced.replace(std::move(*sparse));
  for (int round = 0; reduced.view().size > largest_leaf; ++round) {
    auto rest = eliminate_low_degrees(backend, reduced.view(), round);
    if (!rest) break;
    reduced.replace(std::move(*rest));
  }
  std::optional<Buffer<LocalIndex>> steps = dissect(backend, reduced.view(), watch);
  if (!steps) steps = order_by_degrees(backend, reduced.view(), watch);
  return std::move(reduced).expand(std::move(*steps));
}

}  // namespace
}  // namespace dissection

Buffer<LocalIndex> dissect_on_device(Backend& backend, const Pattern& graph, const LocalIndex* partners,
                                     const FactorWatch& watch) {
  if (graph.rows == 0) return {};
  const Buffer<LocalIndex> steps = dissection::find_steps(
      backend, {static_cast<LocalIndex>(graph.rows), graph.entries, graph.offsets, graph.columns}, partners,
      watch);
  Buffer<LocalIndex> order(backend, graph.rows);
  dissection::each(backend, graph.rows, dissection::Invert<LocalIndex>{steps.data(), order.data()});
  backend.wait();
  return order;
}

}  // namespace resolvent::detail
