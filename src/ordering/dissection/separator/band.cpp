#include "ordering/dissection/separator/band.hpp"

#include "core/algorithms.hpp"

namespace resolvent::detail::dissection {

Buffer<Level> flow_across_bands(Backend& backend, const GraphView& graph, const PartsView& parts,
                                const Level* levels, const SweepCut* cuts, int rounds,
                                const FactorWatch& watch) {
  const Buffer<Terminal> terminals(backend, graph.size);
  const Buffer<Index> counts(backend, Index{graph.size} + 1);
  const Bands bands{graph, terminals.data(), counts.data()};
  each(backend, graph.size, FindTerminals{parts, levels, cuts, terminals.data()});
  fold_rows(backend, graph, MeasureBands{bands});
  exclusive_scan(backend, counts.data(), graph.size);
  const Index totals = read_back(backend, counts.data() + graph.size);

  Graph band(backend, TwoCounts::vertices(totals));
  band.neighbours = {backend, TwoCounts::others(totals)};
  const Buffer<Terminal> band_terminals(backend, band.size());
  fold_rows(backend, graph,
            CopyBands{bands, band.size(), band.offsets.data(), band.neighbours.data(), band.weights.data(),
                      band_terminals.data()});
  const Buffer<Outlet> outlets = push_and_relabel(backend, band.view(), band_terminals.data(), rounds, watch);
  Buffer<Level> heights(backend, graph.size);
  each(backend, graph.size, CopyHeights{bands, outlets.data(), heights.data()});
  return heights;
}

}  // namespace resolvent::detail::dissection
