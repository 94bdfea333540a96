#include "ordering/dissection/contraction.hpp"

#include "core/algorithms.hpp"

namespace resolvent::detail::dissection {

Contraction contract(Backend& backend, const GraphView& graph, const LocalIndex* parents) {
  Buffer<LocalIndex> images(backend, graph.size);
  auto counts = zeros<Index>(backend, Index{graph.size} + 1);
  each(backend, graph.size, MeasureClusters{graph, parents, images.data(), counts.data()});
  exclusive_scan(backend, counts.data(), graph.size);
  const Index totals = read_back(backend, counts.data() + graph.size);

  EdgeTables tables(backend, TwoCounts::vertices(totals), TwoCounts::others(totals));
  each(backend, graph.size,
       NumberClusters{graph, counts.data(), images.data(), tables.view().offsets, tables.weights()});
  fold_rows(backend, graph, JoinClusters{graph, images.data(), tables.view()});
  return {{std::move(tables).finish(), std::move(images)}, std::move(counts)};
}

}  // namespace resolvent::detail::dissection
