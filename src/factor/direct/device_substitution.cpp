// Schedules the tiles of the factors for a device's sweeps, level by level.

#include <numeric>

#include "factor/direct/substitution.hpp"
#include "factor/direct/substitution_kernels.hpp"
#include "factor/launch.hpp"

namespace resolvent::detail {

namespace {

/// All the stores as one, without their values. A panel comes after all those of a lower level.
template <class S>
struct LevelledPanels {
  explicit LevelledPanels(const host::PanelFactors<S>& factors) : has_upper(factors.has_upper()) {
    Index values = 0;
    for (const host::PanelStore<S>& store : factors.stores) {
      for (FactorPanel panel : store.panels) {
        panel.first_value += values;
        panel.first_index += std::ssize(lower_steps);
        panels.push_back(panel);
      }
      values += store.values.size();
      lower_steps.insert(lower_steps.end(), store.lower_steps.begin(), store.lower_steps.end());
      upper_steps.insert(upper_steps.end(), store.upper_steps.begin(), store.upper_steps.end());
      pivots.insert(pivots.end(), store.pivots.begin(), store.pivots.end());
    }
    // A panel's level is above those of all that have a row at one of its steps.
    std::vector<LocalIndex> levels(pivots.size());
    for (const FactorPanel& panel : panels) {
      const auto own = levels.begin() + panel.first_step;
      const LocalIndex level = *own = *std::max_element(own, own + panel.pivots);
      for (const bool upper : {false, has_upper}) {
        for (const LocalIndex step : border(panel, upper)) levels[step] = std::max(levels[step], level + 1);
      }
    }
    std::ranges::stable_sort(panels, {}, [&](const FactorPanel& panel) { return levels[panel.first_step]; });
  }

  std::span<const LocalIndex> border(const FactorPanel& panel, bool upper) const {
    return std::span(upper ? upper_steps : lower_steps)
        .subspan(panel.first_index + panel.pivots, panel.rows - panel.pivots);
  }

  std::vector<PanelTile> tiles(bool upper, bool with_borders) const {
    std::vector<PanelTile> all;
    for (FactorPanel panel : panels) {
      panel.first_value = panel.first_value_of(upper);
      for (PanelTile tile{panel, 0}; tile.first < (with_borders ? panel.rows : panel.pivots);
           tile.first += tile.size())
        all.push_back(tile);
    }
    return all;
  }

  /// The slots that each step adds up, the earliest first, and where each step's list starts.
  std::pair<std::vector<Index>, std::vector<Index>> slots_by_step(bool upper) const {
    std::vector<Index> offsets(pivots.size() + 1);
    for (const FactorPanel& panel : panels) {
      for (const LocalIndex step : border(panel, upper)) ++offsets[step + 1];
    }
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    std::vector<Index> slots(offsets.back());
    std::vector<Index> ends = offsets;
    for (const FactorPanel& panel : panels) {
      Index slot = panel.first_index + panel.pivots;
      for (const LocalIndex step : border(panel, upper)) slots[ends[step]++] = slot++;
    }
    return {std::move(slots), std::move(offsets)};
  }

  bool has_upper;
  std::vector<FactorPanel> panels;
  std::vector<LocalIndex> lower_steps;
  std::vector<LocalIndex> upper_steps;
  std::vector<InversePivot<S>> pivots;
};

template <class S>
class DeviceSubstitution final : public PanelSweeps<S> {
 public:
  DeviceSubstitution(Backend& backend, const host::PanelFactors<S>& factors, const S* values, bool transposed,
                     int columns)
      : backend_(backend),
        values_(values),
        conjugates_(is_hermitian(factors.symmetry)),
        tickets_(backend, columns) {
    const LevelledPanels<S> all(factors);
    const bool ends_with_upper = all.has_upper && !transposed;
    const auto [slots, offsets] = all.slots_by_step(transposed);
    std::vector<PanelTile> backward = all.tiles(ends_with_upper, false);
    std::ranges::reverse(backward);
    forward_tiles_ = upload(backend, all.tiles(transposed, true));
    backward_tiles_ = upload(backend, backward);
    slots_by_step_ = upload(backend, slots);
    slot_offsets_ = upload(backend, offsets);
    backward_steps_ = upload(backend, ends_with_upper ? all.upper_steps : all.lower_steps);
    pivots_ = upload(backend, all.pivots);
    results_ = Buffer<S>(backend, (pivots_.size() + backward_steps_.size()) * columns);
  }

  void solve(Columns<S> x, StopFlags stopped) const override {
    const Index size = pivots_.size();
    const Columns<S> y{results_.data(), size + backward_steps_.size(), x.count};
    const Columns<S> slots{y.data + size, y.stride, x.count};
    sweep(y.stride, y, forward_tiles_.size(),
          ForwardTiles<S>{forward_tiles_.data(), values_, slot_offsets_.data(), slots_by_step_.data(), x, y,
                          slots, stopped});
    sweep(size, x, backward_tiles_.size(),
          BackwardTiles<S>{backward_tiles_.data(), values_, backward_steps_.data(), pivots_.data(),
                           conjugates_, y, x, stopped});
  }

 private:
  template <class Kernel>
  void sweep(Index size, Columns<S> results, Index tiles, const Kernel& kernel) const {
    launch_teams(backend_, {grid_of_tiles(backend_, size, generate_batch<S>).teams, results.count},
                 ExpectResults<S>{size, results, tickets_.data()});
    const InTurn<Kernel> in_turn{tiles, tickets_.data(), kernel};
    launch_teams(backend_, in_turn.grid(backend_, results.count), in_turn);
  }

  Backend& backend_;
  const S* values_;
  bool conjugates_;
  Buffer<unsigned> tickets_;
  Buffer<PanelTile> forward_tiles_;
  Buffer<PanelTile> backward_tiles_;
  Buffer<Index> slots_by_step_;
  Buffer<Index> slot_offsets_;
  Buffer<LocalIndex> backward_steps_;
  Buffer<InversePivot<S>> pivots_;
  Buffer<S> results_;  // For each column, y and then the slots.
};

}  // namespace

template <class S>
std::unique_ptr<PanelSweeps<S>> make_device_substitution(Backend& backend,
                                                         const host::PanelFactors<S>& factors,
                                                         const S* values, bool transposed, int columns) {
  return std::make_unique<DeviceSubstitution<S>>(backend, factors, values, transposed, columns);
}

#define RV_INSTANTIATE(S)                                                                                   \
  template std::unique_ptr<PanelSweeps<S>> make_device_substitution(Backend&, const host::PanelFactors<S>&, \
                                                                    const S*, bool, int);
RV_FOR_EACH_WIDE(RV_INSTANTIATE)

}  // namespace resolvent::detail
