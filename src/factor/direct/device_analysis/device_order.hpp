#pragma once

#include "factor/plan.hpp"

namespace resolvent::detail {

/// The order that suits a graph on an accelerator. `partners` may be null. Blocks.
Buffer<LocalIndex> least_fill_on_device(Backend& backend, const Pattern& graph, const LocalIndex* partners,
                                        const FactorWatch& watch);

/// The same, unless the plan names another. The graph is that of the matrix once its rows are matched.
Buffer<LocalIndex> order_on_device(Backend& backend, const FactorPlan& plan, const Pattern& matrix,
                                   const Pattern& graph, const LocalIndex* partners);

}  // namespace resolvent::detail
