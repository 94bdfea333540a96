#include "factor/direct/device_analysis/device_order.hpp"

#include "factor/launch.hpp"
#include "ordering/device/dissection.hpp"
#include "ordering/orderings.hpp"

namespace resolvent::detail {

namespace {

host::Pattern graph_on_host(Backend& backend, const Pattern& graph) {
  return {download(backend, graph.offsets, graph.rows + 1), download(backend, graph.columns, graph.entries)};
}

}  // namespace

/// On a small graph minimum degree has less fill, and one thread finds it before the kernels would be
/// launched.
Buffer<LocalIndex> least_fill_on_device(Backend& backend, const Pattern& graph, const LocalIndex* partners,
                                        const FactorWatch& watch) {
  watch.report(FactorPhase::ordering);
  if (graph.rows > host::few_rows) return dissect_on_device(backend, graph, partners, watch);
  const std::vector<LocalIndex> pairs = download(backend, partners, partners != nullptr ? graph.rows : 0);
  return upload(
      backend,
      host::least_fill_ordering(graph_on_host(backend, graph).view(), Threads(backend), pairs, watch).order);
}

Buffer<LocalIndex> order_on_device(Backend& backend, const FactorPlan& plan, const Pattern& matrix,
                                   const Pattern& graph, const LocalIndex* partners) {
  const Timed timed(backend, "factor ordering");
  if (!plan.ordering && plan.options.order.empty())
    return least_fill_on_device(backend, graph, partners, plan.watch);
  plan.watch.report(FactorPhase::ordering);
  if (plan.ordering == Ordering::nd) return dissect_on_device(backend, graph, partners, plan.watch);
  const bool reads_graph = plan.ordering == Ordering::amd || plan.ordering == Ordering::rcm;
  const host::Pattern on_host = reads_graph ? graph_on_host(backend, graph) : host::Pattern{};
  return upload(backend, plan.named_order(backend, FactorPattern(backend, matrix))(on_host.view()));
}

}  // namespace resolvent::detail
