#include "ordering/dissection/separator/sweep.hpp"

namespace resolvent::detail::dissection {

Buffer<SweepCut> sweep(Backend& backend, const GraphView& graph, const PartsView& parts, int trials,
                       const Level* levels, int band_layers) {
  const Index tasks = Index{trials} * parts.count;
  const auto histograms = zeros<LevelWeights>(backend, tasks * level_count);
  fold_rows(backend, graph, WeighLevels{graph, parts, levels, histograms.data()}, trials);
  Buffer<SweepCut> cuts(backend, tasks);
  for_each_warp(backend, tasks, ChooseThresholds{histograms.data(), band_layers, cuts.data()});
  return cuts;
}

CutTotals add_up(Backend& backend, const SweepCut* cuts, Index count) {
  return reduce(backend, count, AddUpCuts{cuts});
}

}  // namespace resolvent::detail::dissection
