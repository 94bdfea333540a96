#pragma once

#include "factor/direct/analysis/tree/assembly_tree.hpp"
#include "factor/direct/diagonal_blocks.hpp"
#include "factor/plan.hpp"

namespace resolvent::detail {

/// The tree of the order that the plan names, or else of the one that suits the graph, which is that of the
/// matrix once its rows are matched. `partners` may be null. If the graph is that of diagonal blocks, their
/// trees come in the order of their stages. Blocks.
ColumnTree order_columns(Backend& backend, const FactorPlan& plan, const Pattern& matrix,
                         const Pattern& graph, const LocalIndex* partners,
                         const std::optional<host::DiagonalBlocks>& blocks);

}  // namespace resolvent::detail
