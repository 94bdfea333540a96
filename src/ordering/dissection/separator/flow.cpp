#include "ordering/dissection/separator/flow.hpp"

namespace resolvent::detail::dissection {

Buffer<Outlet> push_and_relabel(Backend& backend, const GraphView& graph, const Terminal* terminals,
                                int rounds, const FactorWatch& watch) {
  const Index nodes = Index{graph.size} + 1;
  Buffer<Outlet> outlets(backend, nodes);
  const Buffer<Level> inlet_heights(backend, nodes);
  const Buffer<int> inlet_excess(backend, nodes);
  const Buffer<int> outlet_excess(backend, nodes);
  const Buffer<int> through(backend, nodes);
  const auto inflows = zeros<int>(backend, graph.edges);
  const Preflow preflow{graph,
                        terminals,
                        outlets.data(),
                        inlet_heights.data(),
                        inlet_excess.data(),
                        outlet_excess.data(),
                        through.data(),
                        inflows.data()};
  each(backend, nodes, StartPreflow{preflow});
  for (int round = 1; round <= rounds; ++round) {
    watch.check();
    fold_rows(backend, graph, PushFromOutlets{preflow, scrambled(round)});
    if (round < rounds) fold_rows(backend, graph, PushFromInlets{preflow, scrambled(round)});
  }
  return outlets;
}

}  // namespace resolvent::detail::dissection
