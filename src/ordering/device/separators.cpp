#include "ordering/device/separators.hpp"

#include <cmath>

#include "ordering/device/band.hpp"
#include "ordering/device/distances.hpp"
#include "ordering/device/potential.hpp"
#include "ordering/device/tune.hpp"

namespace resolvent::detail::dissection {
namespace {

struct Settings {
  int diffusions;
  int searches;
  /// A search takes a launch for each step, so it is left out where the parts are longer than this.
  int longest_search;
  int band_layers;
  int rounds_for_a_layer;
};

Settings settings_for(Effort effort) {
  if (effort == Effort::quick)
    return {.diffusions = tune("QTRIALS", 1),
            .searches = 1,
            .longest_search = tune("QLONG", 64),
            .band_layers = tune("QLAYERS", 3),
            .rounds_for_a_layer = tune("QR1", 4)};
  return {.diffusions = tune("TRIALS", 4),
          .searches = tune("BFS", 2),
          .longest_search = 400,
          .band_layers = tune("LAYERS", 8),
          .rounds_for_a_layer = tune("R1", 15)};
}

/// The fronts of a level take operations in proportion to its separators' cubes. Seeking better ones takes
/// time in proportion to the edges, and some more for the launches.
Effort deserved_effort(const GraphView& graph, LocalIndex parts, Index separators) {
  const double cubes_for_an_edge = tune("HEAVY", 500);
  constexpr Index launches_as_edges = 1'000'000;
  const double mean = static_cast<double>(separators) / parts;
  return mean * mean * mean * parts > cubes_for_an_edge * static_cast<double>(graph.edges + launches_as_edges)
             ? Effort::thorough
             : Effort::quick;
}

/// The cheapest cut of each part so far, and the levels that define it.
class CheapestCuts {
 public:
  CheapestCuts(Backend& backend, const GraphView& graph, const PartsView& parts, int band_layers)
      : backend_(backend), graph_(graph), parts_(parts), band_layers_(band_layers) {}

  /// The levels of one or more trials.
  void offer(const Buffer<Level>& levels) {
    const auto trials = static_cast<int>(levels.size() / graph_.size);
    const Buffer<SweepCut> offered = sweep(backend_, graph_, parts_, trials, levels.data(), band_layers_);
    if (levels_.size() == 0) levels_ = {backend_, graph_.size};
    Buffer<SweepCut> cuts(backend_, parts_.count);
    each(backend_, graph_.size,
         KeepCheapest{graph_.size, parts_, trials, levels.data(), offered.data(), cuts_.data(),
                      levels_.data(), cuts.data()});
    cuts_ = std::move(cuts);
  }

  const Level* levels() const { return levels_.data(); }
  const SweepCut* cuts() const { return cuts_.data(); }

 private:
  Backend& backend_;
  GraphView graph_;
  PartsView parts_;
  int band_layers_;
  Buffer<Level> levels_;
  Buffer<SweepCut> cuts_;
};

}  // namespace

Separators find_separators(Backend& backend, const GraphView& graph, const PartsView& parts, Effort effort,
                           std::uint32_t seed) {
  constexpr Index least_rounds = 10;
  const Settings settings = settings_for(effort);
  seed += 100 * tune("SEED", 0);
  CheapestCuts best(backend, graph, parts, settings.band_layers);
  best.offer(find_potentials(backend, graph, parts, settings.diffusions, seed));

  const CutTotals smooth = add_up(backend, best.cuts(), parts.count);
  const auto rounds =
      static_cast<int>(least_rounds + settings.rounds_for_a_layer * smooth.layers / parts.count);
  best.offer(flow_across_bands(backend, graph, parts, best.levels(), best.cuts(), rounds));
  if (graph.size <= settings.longest_search * smooth.weight)
    best.offer(find_distances(backend, graph, parts, settings.searches, seed));

  Buffer<bool> flags(backend, graph.size);
  fold_rows(backend, graph, MarkSeparators{graph, parts, best.levels(), best.cuts(), flags.data()});
  return {std::move(flags),
          deserved_effort(graph, parts.count, add_up(backend, best.cuts(), parts.count).weight)};
}

}  // namespace resolvent::detail::dissection
