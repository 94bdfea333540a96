#include "ordering/dissection/separator/separators.hpp"

#include <utility>

#include "ordering/dissection/separator/band.hpp"
#include "ordering/dissection/separator/distances.hpp"
#include "ordering/dissection/separator/potential.hpp"

namespace resolvent::detail::dissection {
namespace {

struct Settings {
  int diffusions;  ///< Of which the best goes on to the flow.
  int searches;
  /// A search takes a launch for each step, so it is left out where the parts are longer than this.
  int longest_search;
  int band_layers;         ///< To either side of a cut.
  int rounds_for_a_layer;  ///< Of the flow.
};

constexpr Settings quick{
    .diffusions = 1, .searches = 1, .longest_search = 64, .band_layers = 3, .rounds_for_a_layer = 4};
constexpr Settings thorough{
    .diffusions = 3, .searches = 2, .longest_search = 400, .band_layers = 8, .rounds_for_a_layer = 10};

/// The fronts of a level take operations in proportion to its separators' cubes. Seeking better ones takes
/// time in proportion to the edges, and some more for the launches. An edge costs a CPU far more operations.
Effort deserved_effort(const Backend& backend, const GraphView& graph, LocalIndex parts, Index separators) {
  const double cubes_for_an_edge = backend.is_accelerator() ? 500 : 20'000;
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

  /// Takes the levels of one or more trials, and returns their cuts.
  Buffer<SweepCut> offer(const Buffer<Level>& levels) {
    const auto trials = static_cast<int>(levels.size() / graph_.size);
    Buffer<SweepCut> offered = sweep(backend_, graph_, parts_, trials, levels.data(), band_layers_);
    if (levels_.size() == 0) levels_ = {backend_, graph_.size};
    Buffer<SweepCut> cuts(backend_, parts_.count);
    each(backend_, graph_.size,
         KeepCheapest{graph_.size, parts_, trials, levels.data(), offered.data(), cuts_.data(),
                      levels_.data(), cuts.data()});
    cuts_ = std::move(cuts);
    return offered;
  }

  const Level* levels() const { return levels_.data(); }
  const SweepCut* cuts() const { return cuts_.data(); }
  /// Blocks.
  CutTotals totals() const { return add_up(backend_, cuts_.data(), parts_.count); }

 private:
  Backend& backend_;
  GraphView graph_;
  PartsView parts_;
  int band_layers_;
  Buffer<Level> levels_;
  Buffer<SweepCut> cuts_;
};

Buffer<bool> attempt(Backend& backend, const GraphView& graph, const PartsView& parts, SeparatorPlan& plan,
                     const FactorWatch& watch) {
  constexpr Index least_rounds = 10;
  // Distances seldom win but on lattices, so where their cuts are far heavier they rest for some levels.
  constexpr Index outclassed_percent = 120;
  constexpr int levels_of_rest = 2;
  const Settings settings = plan.effort == Effort::quick ? quick : thorough;
  CheapestCuts best(backend, graph, parts, settings.band_layers);
  best.offer(find_potentials(backend, graph, parts, settings.diffusions, plan.depth, watch));

  const auto rounds =
      static_cast<int>(least_rounds + settings.rounds_for_a_layer * best.totals().layers / parts.count);
  best.offer(flow_across_bands(backend, graph, parts, best.levels(), best.cuts(), rounds, watch));

  Index weight = best.totals().weight;
  if (plan.depth >= plan.next_search && graph.size <= settings.longest_search * weight) {
    const Buffer<SweepCut> cuts =
        best.offer(find_distances(backend, graph, parts, settings.searches, plan.depth, watch));
    const Index own = add_up(backend, cuts.data(), cuts.size()).weight / settings.searches;
    weight = best.totals().weight;
    if (100 * own > outclassed_percent * weight) plan.next_search = plan.depth + levels_of_rest + 1;
  }
  plan.effort = deserved_effort(backend, graph, parts.count, weight);

  Buffer<bool> flags(backend, graph.size);
  fold_rows(backend, graph, MarkSeparators{graph, parts, best.levels(), best.cuts(), flags.data()});
  return flags;
}

}  // namespace

/// A level that proves to deserve more effort is done again.
Buffer<bool> find_separators(Backend& backend, const GraphView& graph, const PartsView& parts,
                             SeparatorPlan& plan, const FactorWatch& watch) {
  const Effort planned = plan.effort;
  Buffer<bool> flags = attempt(backend, graph, parts, plan, watch);
  if (plan.effort > planned) flags = attempt(backend, graph, parts, plan, watch);
  ++plan.depth;
  return flags;
}

}  // namespace resolvent::detail::dissection
