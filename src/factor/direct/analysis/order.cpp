#include "factor/direct/analysis/order.hpp"

#include "ordering/dissection/dissection.hpp"
#include "ordering/on_host.hpp"
#include "ordering/orderings.hpp"

namespace resolvent::detail {

ColumnTree order_columns(Backend& backend, const FactorPlan& plan, const Pattern& matrix,
                         const Pattern& graph, const LocalIndex* partners,
                         const std::optional<host::DiagonalBlocks>& blocks) {
  plan.watch.report(FactorPhase::ordering);
  std::optional<Timed> timed(std::in_place, backend, "factor ordering");
  Buffer<LocalIndex> order;
  if (plan.orders_graph()) {
    order = plan.order_graph(backend, graph, partners);
  } else if (plan.ordering || !plan.options.order.empty()) {
    order = uploaded(backend, plan.eliminate(backend, FactorPattern(backend, matrix)).on_host(backend));
  } else if (backend.is_accelerator() && graph.rows > host::few_rows) {
    order = nested_dissection(backend, graph, partners, plan.watch);
  } else {
    // One thread orders a small graph before an accelerator's kernels would be launched.
    const host::EliminationTree tree = host::least_fill_ordering(
        backend.host(), PatternOnHost(backend, graph).view(),
        ArrayOnHost(backend, partners, partners != nullptr ? graph.rows : 0).view(), plan.watch);
    if (!backend.is_accelerator())
      return blocks ? ColumnTree(backend, blocks->by_stages(tree)) : ColumnTree(backend, tree);
    order = uploaded(backend, tree.order);
  }
  timed.reset();
  plan.watch.report(FactorPhase::symbolic);
  return column_tree(backend, graph, order.data(), plan.watch);
}

}  // namespace resolvent::detail
