#include "factor/direct/device_numeric/front_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "resolvent/error.hpp"

namespace resolvent::detail {

template <class S>
FrontPlan<S>::FrontPlan(Backend& backend, const std::vector<host::FrontShape>& shapes,
                        host::Symmetry symmetry)
    : backend_(backend),
      is_definite_(symmetry == host::Symmetry::definite),
      sides_(symmetry == host::Symmetry::none ? 2 : 1) {
  number_by_depth(shapes);
  const double for_delays = is_definite_ ? 0 : 1.0 / 64;
  const ArenaLayout layout = lay_out_arena(forecast(), for_delays, scalars_in_chunk<S>);
  end_of_factors_ = layout.end_of_factors;
  try {
    arena_ = Buffer<S>(backend, layout.size);
  } catch (const OutOfMemoryError& error) {
    throw FactorsDoNotFit(fmt::format("{}; {} needs {} for its factors and {} for its work", error.what(),
                                      name_of(symmetry), format_bytes(end_of_factors_ * Index{sizeof(S)}),
                                      format_bytes((layout.size - end_of_factors_) * Index{sizeof(S)})));
  }
  adopt(layout);
  fronts_on_device_ = Buffer<DeviceFront<S>>(backend, std::ssize(fronts_));
}

template <class S>
void FrontPlan<S>::number_by_depth(const std::vector<host::FrontShape>& shapes) {
  const auto count = static_cast<LocalIndex>(shapes.size());
  std::vector<Index> first_borders(count + 1);
  // The lists of children are linked, and the last is that of the roots.
  std::vector<LocalIndex> first_children(count + 1, -1);
  std::vector<LocalIndex> siblings(count);
  for (LocalIndex own = 0; own < count; ++own) {
    first_borders[own + 1] = first_borders[own] + shapes[own].border;
    siblings[own] = std::exchange(first_children[shapes[own].parent < 0 ? count : shapes[own].parent], own);
  }
  std::vector<LocalIndex> queue;
  queue.reserve(count);
  const auto enqueue_children = [&](LocalIndex parent) {
    for (LocalIndex child = first_children[parent]; child >= 0; child = siblings[child])
      queue.push_back(child);
    return static_cast<LocalIndex>(queue.size());
  };
  fronts_.reserve(count);
  for (LocalIndex first = 0, end = enqueue_children(count); first < end;) {
    levels_.emplace_back().first = first;
    levels_.back().end = end;
    LocalIndex first_child = end;
    for (; first < end; ++first) {
      const host::FrontShape& shape = shapes[queue[first]];
      const LocalIndex end_of_children = enqueue_children(queue[first]);
      fronts_.push_back({nullptr, nullptr, nullptr, first_borders[queue[first]], 0,
                         shape.pivots + shape.border, shape.pivots, shape.first_pivot, shape.pivots,
                         first_child, end_of_children - first_child});
      first_child = end_of_children;
    }
    end = first_child;
  }
  std::ranges::reverse(levels_);
}

template <class S>
Index FrontPlan<S>::work_values(const FrontLevel<S>& level, const DeviceFront<S>& front) const {
  if (front.size <= largest_small_front<S>) return 0;
  const Index trial_columns = is_definite_ ? 0 : sides_ * pivot_block<S>;
  return front.stride() * (trial_columns + std::min(front.summed, level.blocks_in_window * pivot_block<S>));
}

/// A long window spares the memory some passes over the fronts, but each block waits longer for its update.
template <class S>
std::vector<FrontTotals> FrontPlan<S>::forecast() {
  constexpr LocalIndex worth_long_windows = 3000;
  std::vector<FrontTotals> totals;
  totals.reserve(fronts_.size() + 1);
  FrontTotals sums{.first_child = levels_.empty() ? 0 : levels_.back().end};
  for (auto level = levels_.rbegin(); level != levels_.rend(); ++level) {
    const std::span fronts(fronts_.begin() + level->first, fronts_.begin() + level->end);
    level->blocks_in_window =
        std::ranges::max(fronts, {}, &DeviceFront<S>::size).size >= worth_long_windows ? 16 : 8;
    for (const DeviceFront<S>& front : fronts) {
      totals.push_back(sums);
      sums = {sums.factors + factor_values(front), sums.work + work_values(*level, front),
              sums.contributions + sides_ * front.triangle(), sums.first_child + front.children};
      level->multiplications += host::FrontShape{0, front.pivots, front.border()}.multiplications();
    }
    level->values = level->forecast_values = sums.factors - totals[level->first].factors;
  }
  totals.push_back(sums);
  return totals;
}

template <class S>
void FrontPlan<S>::adopt(const ArenaLayout& layout) {
  auto batch = layout.batches.rbegin();
  for (FrontLevel<S>& level : levels_) {
    for (; batch != layout.batches.rend() && batch->first >= level.first; ++batch)
      level.batches.push_back({*batch});
  }
  for (const ContributionRun& run : layout.contributions) {
    S* next = arena_.data() + run.start;
    for (LocalIndex number = run.first; number < run.end; ++number)
      fronts_[number].contribution = std::exchange(next, next + sides_ * fronts_[number].triangle());
  }
}

/// The fronts take the arena from `start` up to the limit. Returns the size of those that find no room.
template <class S>
template <class Size>
Index FrontPlan<S>::fill(const BatchLayout& batch, Index& start, Index limit, S* DeviceFront<S>::*place,
                         Size size_of) {
  Index left_over = 0;
  for (DeviceFront<S>& front : std::span(fronts_.begin() + batch.first, fronts_.begin() + batch.end)) {
    const bool has_room = start + size_of(front) <= limit;
    front.*place = has_room ? arena_.data() + start : nullptr;
    (has_room ? start : left_over) += size_of(front);
  }
  return left_over;
}

/// The fronts that found no room share other memory.
template <class S>
template <class Size>
void FrontPlan<S>::spill(const FrontLevel<S>& level, Buffer<S>& memory, Index values,
                         S* DeviceFront<S>::*place, Size size_of) {
  if (values == 0) return;
  if (values > memory.size()) {
    memory = {};
    memory = Buffer<S>(backend_, values + values / 16);
  }
  S* next = memory.data();
  for (DeviceFront<S>& front : std::span(fronts_.begin() + level.first, fronts_.begin() + level.end)) {
    if (front.*place == nullptr) front.*place = std::exchange(next, next + size_of(front));
  }
}

template <class S>
void FrontPlan<S>::find_room(FrontLevel<S>& level) {
  const auto factors_of = [&](const DeviceFront<S>& front) { return factor_values(front); };
  const auto work_of = [&](const DeviceFront<S>& front) { return work_values(level, front); };
  Index factors = 0;
  Index work = 0;
  level.end_of_factors = level.start_of_factors;
  for (const FrontBatch& batch : level.batches) {
    factors += fill(batch, level.end_of_factors, batch.end_of_factors, &DeviceFront<S>::columns, factors_of);
    Index start = batch.start_of_work;
    work += fill(batch, start, start + batch.room_for_work, &DeviceFront<S>::work, work_of);
  }
  spill(level, level.spilled, factors, &DeviceFront<S>::columns, factors_of);
  if (work > spilled_work_.size()) {
    // Other levels may point into the memory that is about to be replaced.
    for (FrontLevel<S>& other : levels_) other.first_summed = -1;
  }
  spill(level, spilled_work_, work, &DeviceFront<S>::work, work_of);
}

template <class S>
void FrontPlan<S>::list_tiles(FrontLevel<S>& level) {
  std::vector<FrontTile> tiles;
  std::vector<TileLists::Entry> large;
  for (FrontBatch& batch : level.batches) {
    const Index start = std::ssize(tiles);
    const std::size_t first_large = large.size();
    for (LocalIndex number = batch.first; number < batch.end; ++number) {
      const DeviceFront<S>& front = fronts_[number];
      // A definite front's first window is sure to be eliminated.
      const LocalIndex sure =
          is_definite_ ? std::min(front.summed, level.blocks_in_window * pivot_block<S>) : 0;
      if (front.size <= largest_small_front<S>) {
        tiles.push_back({number, 0, 0});
      } else {
        large.push_back({number, front.size, front.summed, front.size - start_of_chunk<S>(sure)});
      }
    }
    batch.small.size = std::ssize(tiles) - start;
    for (const TileLists::Entry& entry : std::span(large).subspan(first_large))
      list_stretches(entry, front_tile_rows<S>, tiles);
    batch.stretches.size = std::ssize(tiles) - start - batch.small.size;
  }
  upload_into(backend_, level.tiles_of_batches, tiles);
  const FrontTile* next = level.tiles_of_batches.data();
  for (FrontBatch& batch : level.batches) {
    for (TileRange* range : {&batch.small, &batch.stretches})
      range->data = std::exchange(next, next + range->size);
  }
  level.large.assign(backend_, large, front_tile_rows<S>);
}

template <class S>
void FrontPlan<S>::take_delays(FrontLevel<S>& level, const std::vector<LocalIndex>& eliminated) {
  if (is_definite_) return;
  for (DeviceFront<S>& front : std::span(fronts_.begin() + level.first, fronts_.begin() + level.end)) {
    LocalIndex summed = front.pivots;
    for (LocalIndex child = front.first_child; child < front.first_child + front.children; ++child)
      summed += fronts_[child].summed - eliminated[child];
    if (summed == front.summed) continue;
    level.first_summed = -1;
    level.values -= factor_values(front);
    front.size += summed - std::exchange(front.summed, summed);
    level.values += factor_values(front);
  }
}

template <class S>
void FrontPlan<S>::place(FrontLevel<S>& level, Index first_summed) {
  const Index start_of_factors = &level == levels_.data() ? 0 : (&level - 1)->end_of_factors;
  if (level.first_summed == first_summed && level.start_of_factors == start_of_factors) return;

  ++version_;
  level.first_summed = -1;
  level.summed = 0;
  const std::span fronts(fronts_.begin() + level.first, fronts_.begin() + level.end);
  for (DeviceFront<S>& front : fronts)
    front.first_summed = first_summed + std::exchange(level.summed, level.summed + front.summed);
  level.start_of_factors = start_of_factors;
  find_room(level);
  backend_.copy(fronts_on_device_.data() + level.first, fronts.data(),
                {static_cast<Index>(fronts.size_bytes())}, Direction::to_device);
  list_tiles(level);
  level.first_summed = first_summed;
}

#define RV_INSTANTIATE(S) template class FrontPlan<S>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
