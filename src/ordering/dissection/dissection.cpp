#include "ordering/dissection/dissection.hpp"

#include "ordering/dissection/compression.hpp"
#include "ordering/dissection/elimination.hpp"
#include "ordering/dissection/minimum_degree.hpp"
#include "ordering/dissection/reduced_graph.hpp"
#include "ordering/dissection/splitting.hpp"

namespace resolvent::detail {

Buffer<LocalIndex> nested_dissection(Backend& backend, const Pattern& graph, const LocalIndex* partners,
                                     const FactorWatch& watch) {
  using namespace dissection;
  if (graph.rows == 0) return {};
  ReducedGraph reduced(backend, graph, partners);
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

}  // namespace resolvent::detail
