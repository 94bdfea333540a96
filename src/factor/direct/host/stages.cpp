#include "factor/direct/host/stages.hpp"

#include <utility>

namespace resolvent::detail::host {
namespace {

/// Each store's panels are in the order of their stages.
template <class S>
void list_runs(const std::optional<DiagonalBlocks>& blocks, std::vector<LocalIndex>& next,
               PanelFactors<S>& factors) {
  next.assign(factors.stores.size(), 0);
  factors.runs.clear();
  factors.stages.assign(1, {});
  for (Index stage = 0; stage < (blocks ? blocks->stage_count() : 1); ++stage) {
    const auto is_in_stage = [&](const FactorPanel& panel) {
      return !blocks || blocks->stages[factors.columns[panel.first_step].index] == stage;
    };
    for (int own = 0; own < std::ssize(factors.stores); ++own) {
      const std::vector<FactorPanel>& panels = factors.stores[own].panels;
      const auto end = static_cast<LocalIndex>(
          std::find_if_not(panels.begin() + next[own], panels.end(), is_in_stage) - panels.begin());
      if (end > next[own]) factors.runs.push_back({own, std::exchange(next[own], end), end});
    }
    factors.stages.push_back({std::ssize(factors.runs), blocks ? blocks->couplings.offsets[stage + 1] : 0});
  }
}

}  // namespace

template <class S>
void list_stages(const std::optional<DiagonalBlocks>& blocks, const ScaledGraph<Wide<S>>& matrix,
                 std::vector<LocalIndex>& work, PanelFactors<S>& factors) {
  list_runs(blocks, work, factors);
  factors.couplings.clear();
  if (!blocks) return;
  const Index n = factors.size();
  work.resize(2 * n);
  const std::span row_steps = std::span(work).first(n);
  const std::span column_steps = std::span(work).last(n);
  for (LocalIndex step = 0; step < n; ++step)
    row_steps[factors.rows[step].index] = column_steps[factors.columns[step].index] = step;
  factors.couplings.reserve(blocks->couplings.items.size());
  for (const CouplingEntry& entry : blocks->couplings.items) {
    factors.couplings.push_back({row_steps[matrix.origins == nullptr ? entry.row : matrix.origins[entry.row]],
                                 column_steps[entry.column], static_cast<S>(matrix.values[entry.position])});
  }
}

#define RV_INSTANTIATE(S)                                                                      \
  template void list_stages(const std::optional<DiagonalBlocks>&, const ScaledGraph<Wide<S>>&, \
                            std::vector<LocalIndex>&, PanelFactors<S>&);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail::host
