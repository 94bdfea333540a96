#pragma once

#include "operator/factor_watch.hpp"
#include "ordering/dissection/graph.hpp"

namespace resolvent::detail::dissection {

/// The CPU's form of SeparatorFinder::find(), in which each part is one thread's task.
Buffer<bool> separate_on_threads(Backend& cpu, const GraphView& graph, const PartsView& parts,
                                 const FactorWatch& watch);

}  // namespace resolvent::detail::dissection
