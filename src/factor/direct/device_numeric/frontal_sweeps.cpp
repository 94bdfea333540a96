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
        slots_(schedule.backend_, stride_ * columns) {}

  void solve(Columns<S> x, StopFlags stopped) const override {
    const FrontalFactors<S>& factors = schedule_.factors_;
    const DeviceFronts<S>& all = factors.fronts();
    const Index first_summed = schedule_.border_slots_.size();
    const Columns<S> slots{slots_.data(), stride_, x.count};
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
  Buffer<S> slots_;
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
  const Buffer<Index> starts_on_device = upload(backend, starts);
  const Buffer<Index> labels(backend, border_slots_.size());
  for_each_warp(
      backend, std::ssize(fronts),
      ListBorderSlots<S>{factors.plan().fronts_on_device(), std::ssize(fronts), starts_on_device.data(),
                         factors.tree().borders.data(), labels.data(), border_slots_.data()});
  sort_by_key(backend, labels.data(), border_slots_.data(), labels.size(), factors.size());
  generate(backend, slot_offsets_.size(), slot_offsets_.data(), FindSlotOffset{labels.data(), labels.size()});
}

/// Within a level the shared tiles come first, since theirs are the longest chains. The list is a whole
/// number of teams.
template <class S>
std::vector<SweepTile> SweepSchedule<S>::list_tiles(bool is_forward) const {
  constexpr LocalIndex worth_a_team = 160;  // The length of a tile.
  const FrontPlan<S>& plan = factors_.plan();
  std::vector<SweepTile> tiles;
  const auto fill_team = [&] {
    tiles.resize(ceil_div(std::ssize(tiles), warps_in_team) * warps_in_team, {-1, 0, 0});
  };
  const auto list_front = [&](LocalIndex number, bool is_shared) {
    const DeviceFront<S>& front = plan.fronts()[number];
    if (((is_forward ? front.summed : front.size) > worth_a_team) != is_shared) return;
    const Index count = ceil_div(is_forward ? front.size : front.summed, warp_size);
    for (Index k = 0; k < count; ++k) {
      const auto tile = static_cast<std::uint16_t>(is_forward ? k : count - 1 - k);
      if (!is_shared) tiles.push_back({number, tile, SweepTile::alone});
      for (std::int16_t part = 0; is_shared && part < warps_in_team; ++part)
        tiles.push_back({number, tile, part});
    }
  };
  const Index levels = std::ssize(plan.levels());
  for (Index k = 0; k < levels; ++k) {
    const FrontLevel<S>& level = plan.levels()[is_forward ? k : levels - 1 - k];
    for (const bool is_shared : {true, false}) {
      for (LocalIndex front = level.first; front < level.end; ++front) list_front(front, is_shared);
    }
    fill_team();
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
