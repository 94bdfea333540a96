#pragma once

// How the CPU's threads share an assembly tree. Each has whole subtrees, and all of them then share the top.

#include "factor/direct/analysis/tree/assembly_tree.hpp"

namespace resolvent::detail::host {

/// Lists of fronts, in postorder.
struct TreePartition {
  std::vector<std::vector<LocalIndex>> subtrees;
  std::vector<LocalIndex> top;
};

/// By the work of the numeric step.
TreePartition partition_tree(const AssemblyTree& tree, const ByFront<LocalIndex>& children, int threads);

/// Fills in the tree's borders and their places. Each is the union of its children's and of its pivots' rows.
void list_borders(PatternView graph, AssemblyTree& tree, Threads threads, const FactorWatch& watch);

}  // namespace resolvent::detail::host
