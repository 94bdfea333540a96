#include "factor/direct/device_numeric/arena_layout.hpp"

#include <algorithm>
#include <utility>

#include "backend/portable.hpp"

namespace resolvent::detail {

namespace {

/// It goes back in time, from the roots. The factors then shrink, so whatever is placed above those of its
/// last use is safe from them for all its life.
class ArenaPacker {
 public:
  ArenaPacker(std::span<const FrontTotals> totals, double spare, Index alignment)
      : totals_(totals), spare_(spare), alignment_(alignment), factors_(totals.back().factors) {
    layout_.size = layout_.end_of_factors = end_of_factors(0);
  }

  ArenaLayout pack() && {
    for (Range level{0, totals_[0].first_child}; level.first < level.end; level = children_of(level))
      pack_level(level);
    return std::move(layout_);
  }

 private:
  struct Range {
    LocalIndex first;
    LocalIndex end;
  };

  /// Memory that is in use from the assembly of the fronts before `end_of_fronts` on.
  struct Block {
    Index start;
    Index end;
    LocalIndex end_of_fronts;
  };

  Range children_of(Range fronts) const {
    return {totals_[fronts.first].first_child, totals_[fronts.end].first_child};
  }
  Index sum(Index FrontTotals::*part, Range fronts) const {
    return totals_[fronts.end].*part - totals_[fronts.first].*part;
  }
  Index contributions(Range fronts) const { return sum(&FrontTotals::contributions, fronts); }
  Index aligned(Index size) const { return ceil_div(size, alignment_) * alignment_; }
  Index with_spare(Index size) const {
    return aligned(size + static_cast<Index>(spare_ * static_cast<double>(size)));
  }
  Index end_of_factors(LocalIndex last) const { return with_spare(factors_ - totals_[last].factors); }

  /// Cuts a range into runs of up to the given weight. A light run joins its neighbour.
  template <class Weight>
  std::vector<Range> cut(Range fronts, Index most, Weight weight) const {
    std::vector<Range> runs;
    while (weight(fronts) > most) {
      const auto ends = totals_.subspan(fronts.first + 1, fronts.end - fronts.first);
      const auto number = [&](const FrontTotals& own) {
        return static_cast<LocalIndex>(&own - totals_.data());
      };
      LocalIndex end = number(*std::ranges::partition_point(ends, [&](const FrontTotals& own) {
        return weight({fronts.first, number(own)}) <= most;
      }));
      if (4 * weight({fronts.first, end - 1}) >= most) --end;
      if (4 * weight({end, fronts.end}) < most) break;
      runs.push_back({std::exchange(fronts.first, end), end});
    }
    if (fronts.first < fronts.end) runs.push_back(fronts);
    return runs;
  }

  /// Takes the lowest gap above the floor that is large enough.
  Index take(Index size, Index floor, LocalIndex end_of_fronts) {
    auto next = blocks_.begin();
    for (; next != blocks_.end() && next->start < floor + size; ++next) floor = std::max(floor, next->end);
    if (size > 0) blocks_.insert(next, {floor, floor + size, end_of_fronts});
    layout_.size = std::max(layout_.size, floor + size);
    return floor;
  }

  void release(LocalIndex end_of_fronts) {
    std::erase_if(blocks_, [&](const Block& block) { return block.end_of_fronts <= end_of_fronts; });
  }

  /// Short runs fill the gaps that long ones leave.
  void place_contributions(Range fronts, Index floor) {
    constexpr Index runs_in_factors = 128;
    const auto size_of = [&](Range run) { return contributions(run); };
    std::vector<Range> runs = cut(fronts, factors_ / runs_in_factors + 1, size_of);
    std::ranges::stable_sort(runs, std::greater(), size_of);
    for (const Range run : runs)
      layout_.contributions.push_back({run.first, run.end, take(aligned(size_of(run)), floor, run.end)});
  }

  /// Each batch costs launches, so a level is cut only if it would otherwise need much more than the factors.
  std::vector<Range> batches_of(Range level) const {
    const Index need = end_of_factors(level.first) + contributions(level) +
                       std::max(contributions(children_of(level)), sum(&FrontTotals::work, level));
    if (need <= std::max(layout_.size, factors_ + factors_ / 8)) return {level};
    return cut(level, factors_ / 4 + 1, [&](Range run) {
      return sum(&FrontTotals::factors, run) + contributions(run) + contributions(children_of(run));
    });
  }

  /// A level's work starts when all its fronts are assembled, so it may lie on the children's contributions.
  void pack_level(Range level) {
    const std::vector<Range> batches = batches_of(level);
    for (const Range batch : batches) {
      layout_.batches.push_back({batch.first, batch.end, end_of_factors(batch.first), 0,
                                 with_spare(sum(&FrontTotals::work, batch))});
    }
    const std::span own = std::span(layout_.batches).last(batches.size());
    std::ranges::stable_sort(own, std::greater(), &BatchLayout::room_for_work);
    for (BatchLayout& batch : own)
      batch.start_of_work = take(batch.room_for_work, end_of_factors(level.first), level.first);
    std::ranges::sort(own, {}, &BatchLayout::first);
    release(level.first);
    for (const Range batch : batches) {
      place_contributions(children_of(batch), end_of_factors(batch.first));
      release(batch.end);
    }
  }

  std::span<const FrontTotals> totals_;
  double spare_;
  Index alignment_;
  Index factors_;
  std::vector<Block> blocks_;  // They ascend.
  ArenaLayout layout_;
};

}  // namespace

ArenaLayout lay_out_arena(std::span<const FrontTotals> totals, double spare, Index alignment) {
  return ArenaPacker(totals, spare, alignment).pack();
}

}  // namespace resolvent::detail
