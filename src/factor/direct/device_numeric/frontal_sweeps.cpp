#include "factor/direct/device_numeric/frontal_sweeps.hpp"

#include "core/algorithms.hpp"
#include "factor/launch.hpp"

namespace resolvent::detail {

template <class S>
class SweepSchedule<S>::Sweeps final : public PanelSweeps<S> {
 public:
  Sweeps(const SweepSchedule& schedule, bool transposed, int columns)
      : schedule_(schedule),
        transposed_(transposed),
        stride_(schedule.border_slots_.size() + schedule.room_for_summed_),
        tickets_(schedule.backend_, columns),
        slots_(schedule.factors_.plan().scratch(stride_ * columns, own_slots_)) {}

  void solve(Columns<S> x, StopFlags stopped) const override {
    const FrontalFactors<S>& factors = schedule_.factors_;
    const DeviceFronts<S>& all = factors.fronts();
    const Index first_summed = schedule_.border_slots_.size();
    const Columns<S> slots{slots_, stride_, x.count};
    const int side = transposed_ ? 1 : 0;
    sweep("forward sweep", first_summed + factors.summed(), slots, schedule_.forward_tiles_,
          ForwardTiles<S>{schedule_.tiles_.data(), all, side, schedule_.slot_offsets_.data(),
                          schedule_.border_slots_.data(), first_summed, x, slots, stopped});
    sweep("backward sweep", factors.size(), x, schedule_.backward_tiles_,
          BackwardTiles<S>{schedule_.tiles_.data() + schedule_.forward_tiles_,
                           all,
                           all.sides() - 1 - side,
                           factors.tree().borders.data(),
                           {slots.data + first_summed, stride_, x.count},
                           x,
                           stopped});
  }

 private:
  template <class Kernel>
  void sweep(const char* name, Index size, Columns<S> results, Index tiles, const Kernel& kernel) const {
    Backend& backend = schedule_.backend_;
    const Timed timed(backend, name);
    launch_teams(backend, {grid_of_tiles(backend, size, generate_batch<S>).teams, results.count},
                 ExpectResults<S>{size, results, tickets_.data()});
    const InTurn<Kernel> in_turn{tiles, tickets_.data(), kernel};
    launch_teams(backend, in_turn.grid(backend, results.count), in_turn);
  }

  const SweepSchedule& schedule_;
  bool transposed_;
  Index stride_;
  Buffer<unsigned> tickets_;
  Buffer<S> own_slots_;
  S* slots_;
};

template <class S>
SweepSchedule<S>::SweepSchedule(Backend& backend, const FrontalFactors<S>& factors)
    : backend_(backend),
      factors_(factors),
      slot_offsets_(backend, factors.size() + 1),
      border_slots_(backend, factors.tree().borders.size()) {
  const std::vector<DeviceFront<S>>& fronts = factors.plan().fronts();
  std::vector<Index> starts{0};
  for (auto front = fronts.rbegin(); front != fronts.rend(); ++front)
    starts.push_back(starts.back() + front->border());
  const Buffer<Index> starts_on_device = uploaded(backend, starts);
  const Index count = border_slots_.size();
  Buffer<Index> own_labels;
  Index* labels = factors.plan().scratch(count, own_labels);
  for_each_warp(
      backend, std::ssize(fronts),
      ListBorderSlots<S>{factors.plan().fronts_on_device(), std::ssize(fronts), starts_on_device.data(),
                         factors.tree().borders.data(), labels, border_slots_.data()});
  sort_by_key(backend, labels, border_slots_.data(), count, factors.size());
  generate(backend, slot_offsets_.size(), slot_offsets_.data(), FindSlotOffset{labels, count});
}

/// A front's pivots are a chain. So the large fronts of a level take turns with those, and their borders,
/// which would only hold the device while they wait, come after. Each level is a whole number of teams.
template <class S>
std::vector<SweepTile> SweepSchedule<S>::list_tiles(bool is_forward) const {
  constexpr LocalIndex worth_a_team = 160;  // The length of a tile.
  const FrontPlan<S>& plan = factors_.plan();
  const auto pivot_tiles = [&](LocalIndex front) { return ceil_div(plan.fronts()[front].summed, warp_size); };
  const auto all_tiles = [&](LocalIndex front) {
    return is_forward ? ceil_div(plan.fronts()[front].size, warp_size) : pivot_tiles(front);
  };
  const auto is_shared = [&](LocalIndex front) {
    return (is_forward ? plan.fronts()[front].summed : plan.fronts()[front].size) > worth_a_team;
  };
  std::vector<SweepTile> tiles;
  const auto list = [&](LocalIndex front, Index turn) {
    const auto tile = static_cast<std::uint16_t>(is_forward ? turn : all_tiles(front) - 1 - turn);
    if (!is_shared(front)) return tiles.push_back({front, tile, SweepTile::alone});
    for (std::int16_t part = 0; part < warps_in_team; ++part) tiles.push_back({front, tile, part});
  };
  const auto list_from = [&](LocalIndex front, Index turn) {
    for (; turn < all_tiles(front); ++turn) list(front, turn);
  };

  const Index levels = std::ssize(plan.levels());
  std::vector<LocalIndex> chains;
  for (Index k = 0; k < levels; ++k) {
    const FrontLevel<S>& level = plan.levels()[is_forward ? k : levels - 1 - k];
    for (LocalIndex front = level.first; front < level.end; ++front) {
      if (is_shared(front)) chains.push_back(front);
    }
    for (Index turn = 0; !chains.empty(); ++turn) {
      for (const LocalIndex front : chains) list(front, turn);
      std::erase_if(chains, [&](LocalIndex front) { return pivot_tiles(front) == turn + 1; });
    }
    for (LocalIndex front = level.first; front < level.end; ++front) {
      if (is_shared(front)) list_from(front, pivot_tiles(front));
    }
    for (LocalIndex front = level.first; front < level.end; ++front) {
      if (!is_shared(front)) list_from(front, 0);
    }
    tiles.resize(ceil_div(std::ssize(tiles), warps_in_team) * warps_in_team, {-1, 0, 0});
  }
  return tiles;
}

template <class S>
bool SweepSchedule<S>::follow_factors() {
  if (plan_version_ == factors_.plan().version()) return true;
  std::vector<SweepTile> tiles = list_tiles(true);
  const std::vector<SweepTile> backward = list_tiles(false);
  forward_tiles_ = std::ssize(tiles);
  backward_tiles_ = std::ssize(backward);
  tiles.insert(tiles.end(), backward.begin(), backward.end());
  upload_into(backend_, tiles_, tiles);
  plan_version_ = factors_.plan().version();
  if (factors_.summed() <= room_for_summed_) return true;
  room_for_summed_ = factors_.summed() + factors_.summed() / 8;
  return false;
}

template <class S>
std::unique_ptr<PanelSweeps<S>> SweepSchedule<S>::make_sweeps(bool transposed, int columns) const {
  return std::make_unique<Sweeps>(*this, transposed, columns);
}

#define RV_INSTANTIATE(S) template class SweepSchedule<S>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
