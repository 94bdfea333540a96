#include "ordering/device/band.hpp"

#include <cstdio>

#include "core/algorithms.hpp"
#include "ordering/device/tune.hpp"

namespace resolvent::detail::dissection {

void flow_across_bands(Backend& backend, const GraphView& graph, const PartsView& parts, int trials,
                       const Level* levels, const SweepCut* cuts, int effort, Level* heights) {
  const Timed t(backend, "band");
  const Index items = Index{trials} * graph.size;
  const Index tasks = Index{trials} * parts.count;
  const Buffer<Index> counts(backend, items + 1);
  const Bands bands{graph, parts, levels, cuts, counts.data()};
  fold_rows(backend, graph, MeasureBands{bands}, trials);
  exclusive_scan(backend, counts.data(), items);
  const Index totals = read_back(backend, counts.data() + items);
  const Index layers = add_up(backend, cuts, tasks).layers;

  Graph band(backend, TwoCounts::vertices(totals));
  band.neighbours = {backend, TwoCounts::others(totals)};
  const Buffer<Terminal> terminals(backend, band.size());
  fold_rows(backend, graph,
            CopyBands{bands, band.size(), band.offsets.data(), band.neighbours.data(), band.weights.data(),
                      terminals.data()},
            trials);
  const auto rounds = static_cast<int>(tune("R0", 10) + effort * layers / tasks);
  if (tune("V", 0))
    std::printf("  n %d parts %d trials %d band %d layers %.1f rounds %d\n", graph.size, parts.count, trials,
                band.size(), 1.0 * layers / tasks, rounds);
  const Buffer<Outlet> outlets = push_and_relabel(backend, band.view(), terminals.data(), rounds);
  each(backend, graph.size, CopyHeights{bands, outlets.data(), heights}, trials);
}

}  // namespace resolvent::detail::dissection
