#include "ordering/dissection/minimum_degree.hpp"

#include "core/algorithms.hpp"
#include "ordering/dissection/reduced_graph.hpp"

namespace resolvent::detail::dissection {

Buffer<LocalIndex> order_by_degrees(Backend& backend, const GraphView& graph, const FactorWatch& watch) {
  const LocalIndex n = graph.size;
  const auto words = static_cast<int>(ceil_div(n, FilledGraph::word_bits * warp_size) * warp_size);
  const auto rows = zeros<FilledGraph::Word>(backend, Index{n} * words);
  const Buffer<int> degrees(backend, n);
  const Buffer<int> turns(backend, n);
  const Buffer<bool> is_pivot(backend, n);
  const Buffer<FilledGraph::Word> leaving(backend, words);
  const FilledGraph filled{n, words, rows.data(), degrees.data(), turns.data()};
  each(backend, n, SetRowBits{graph, filled});

  int round = 0;
  for (;; ++round) {
    watch.check();
    const VerticesLeft left = reduce(backend, n, SurveyVerticesLeft{filled});
    // What is left will soon be a clique, in any order.
    if (left.least_degree >= left.count / 2) break;
    const int highest_degree = left.least_degree + left.least_degree / 2 + 1;
    for_each_warp(backend, n, ChoosePivots{filled, highest_degree, round, is_pivot.data()});
    each(backend, words, MarkLeaving{filled, is_pivot.data(), round, leaving.data()});
    for_each_warp(backend, n, JoinNeighbourhoods{filled, is_pivot.data(), leaving.data(), round});
  }

  const Buffer<Index> keys(backend, n);
  const Buffer<Index> vertices(backend, n);
  each(backend, n, KeyByTurn{filled, 2 * round, keys.data(), vertices.data()});
  sort_by_key(backend, keys.data(), vertices.data(), n, 2 * Index{round} + n + 1);
  Buffer<LocalIndex> steps(backend, n);
  each(backend, n, Invert<Index>{vertices.data(), steps.data()});
  return steps;
}

}  // namespace resolvent::detail::dissection
