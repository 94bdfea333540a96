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
  Index factors = 0;
  std::vector<Index> contributions;
  for (FrontLevel<S>& level : levels_) {
    forecast(level, factors);
    Index values = 0;
    for (LocalIndex front = level.first; front < level.end; ++front)
      values += sides_ * fronts_[front].triangle();
    contributions.push_back(in_whole_chunks<S>(values));
  }
  const Index all = lay_out_arena(contributions);
  try {
    arena_ = Buffer<S>(backend, all);
  } catch (const OutOfMemoryError& error) {
    throw FactorsDoNotFit(fmt::format("{}; {} needs {} for its factors and {} for its work", error.what(),
                                      name_of(symmetry), format_bytes(factors * Index{sizeof(S)}),
                                      format_bytes((all - factors) * Index{sizeof(S)})));
  }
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
void FrontPlan<S>::forecast(FrontLevel<S>& level, Index& factors) {
  constexpr LocalIndex worth_long_windows = 3000;
  const std::span fronts(fronts_.begin() + level.first, fronts_.begin() + level.end);
  level.blocks_in_window =
      std::ranges::max(fronts, {}, &DeviceFront<S>::size).size >= worth_long_windows ? 16 : 8;
  Index kept = 0;
  Index work = 0;
  for (const DeviceFront<S>& front : fronts) {
    kept += factor_values(front);
    work += work_values(level, front);
    level.multiplications += host::FrontShape{0, front.pivots, front.border()}.multiplications();
  }
  const auto with_delays = [&](Index values) {
    return is_definite_ ? values : in_whole_chunks<S>(values + values / 64);
  };
  level.factors.start = factors;
  level.factors.room = with_delays(kept);
  level.work.room = with_delays(work);
  factors += level.factors.room;
}

/// The factors fill the arena from its start. Every other level's contributions lie at its end, and the rest
/// just before those of their two neighbours. Returns its size.
template <class S>
Index FrontPlan<S>::lay_out_arena(const std::vector<Index>& contributions) {
  const auto of_level = [&](Index k) { return k >= 0 && k < std::ssize(levels_) ? contributions[k] : 0; };
  const auto depth_from_end = [&](Index k, int parity) {
    return k < 0 ? 0 : of_level(k) + (k % 2 == parity ? 0 : std::max(of_level(k - 1), of_level(k + 1)));
  };
  // The work starts only when the children's contributions have been added, so it may lie on them.
  const auto size_for = [&](int parity) {
    Index size = 0;
    for (Index k = 0; k < std::ssize(levels_); ++k) {
      const FrontLevel<S>& level = levels_[k];
      size = std::max(
          size, level.factors.start + level.factors.room +
                    std::max(depth_from_end(k - 1, parity), depth_from_end(k, parity) + level.work.room));
    }
    return size;
  };
  const int parity = size_for(0) <= size_for(1) ? 0 : 1;
  const Index size = size_for(parity);
  for (Index k = 0; k < std::ssize(levels_); ++k) {
    levels_[k].start_of_contributions = size - depth_from_end(k, parity);
    levels_[k].work.start = levels_[k].start_of_contributions - levels_[k].work.room;
  }
  return size;
}

/// The fronts fill the region's room, and those that find none share memory of its own.
template <class S>
template <class Size>
void FrontPlan<S>::share_out(typename FrontLevel<S>::Region& region, std::span<DeviceFront<S>> fronts,
                             S* DeviceFront<S>::*place, Size size_of) {
  Index used = 0;
  Index spilled = 0;
  for (DeviceFront<S>& front : fronts) {
    const bool has_room = used + size_of(front) <= region.room;
    front.*place = has_room ? arena_.data() + region.start + used : nullptr;
    (has_room ? used : spilled) += size_of(front);
  }
  if (spilled == 0) return;
  if (spilled > region.spilled.size()) {
    region.spilled = {};
    region.spilled = Buffer<S>(backend_, spilled + spilled / 16);
  }
  S* next = region.spilled.data();
  for (DeviceFront<S>& front : fronts) {
    if (front.*place == nullptr) front.*place = std::exchange(next, next + size_of(front));
  }
}

template <class S>
void FrontPlan<S>::place(FrontLevel<S>& level, const std::vector<LocalIndex>& eliminated,
                         Index first_summed) {
  const std::span fronts(fronts_.begin() + level.first, fronts_.begin() + level.end);
  bool fits = level.first_summed == first_summed;
  if (fits && is_definite_) return;
  for (DeviceFront<S>& front : fronts) {
    LocalIndex summed = front.pivots;
    for (LocalIndex child = front.first_child; child < front.first_child + front.children; ++child)
      summed += fronts_[child].summed - eliminated[child];
    fits &= summed == front.summed;
    front.size += summed - std::exchange(front.summed, summed);
  }
  if (fits) return;

  ++version_;
  level.first_summed = -1;
  share_out(level.factors, fronts, &DeviceFront<S>::columns,
            [&](const auto& front) { return factor_values(front); });
  share_out(level.work, fronts, &DeviceFront<S>::work,
            [&](const auto& front) { return work_values(level, front); });
  S* contribution = arena_.data() + level.start_of_contributions;
  std::vector<FrontTile> small;
  std::vector<TileLists::Entry> large;
  level.summed = 0;
  for (LocalIndex number = level.first; number < level.end; ++number) {
    DeviceFront<S>& front = fronts_[number];
    front.contribution = std::exchange(contribution, contribution + sides_ * front.triangle());
    front.first_summed = first_summed + std::exchange(level.summed, level.summed + front.summed);
    // A definite front's first window is sure to be eliminated.
    const LocalIndex sure =
        is_definite_ ? std::min(front.summed, level.blocks_in_window * pivot_block<S>) : 0;
    if (front.size <= largest_small_front<S>) {
      small.push_back({number, 0, 0});
    } else {
      large.push_back({number, front.size, front.summed, front.size - start_of_chunk<S>(sure)});
    }
  }
  backend_.copy(fronts_on_device_.data() + level.first, fronts.data(),
                {static_cast<Index>(fronts.size_bytes())}, Direction::to_device);
  upload_into(backend_, level.small, small);
  level.small_fronts = std::ssize(small);
  level.large.assign(backend_, large, front_tile_rows<S>);
  level.first_summed = first_summed;
}

#define RV_INSTANTIATE(S) template class FrontPlan<S>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
