#pragma once

#include "factor/direct/analysis/scaling/scaling.hpp"
#include "factor/direct/diagonal_blocks.hpp"
#include "factor/direct/panels.hpp"

namespace resolvent::detail::host {

/// Lists the order in which a solve takes the panels and the couplings of new factors. With no blocks there
/// is one stage. It reuses the factors' memory.
template <class S>
void list_stages(const std::optional<DiagonalBlocks>& blocks, const ScaledGraph<Wide<S>>& matrix,
                 std::vector<LocalIndex>& work, PanelFactors<S>& factors);

}  // namespace resolvent::detail::host
