#pragma once

// Rounds a function on each part to a few levels.

#include "ordering/dissection/traversal.hpp"

namespace resolvent::detail::dissection {

using Level = std::uint8_t;
inline constexpr int level_count = 256;
inline constexpr int top_level = level_count - 1;

/// The least and the greatest of a task's values. They are kept as distances from the ends of the range of
/// all values, so that zeros stand for none.
struct ValueRange {
  static constexpr int bound = 1 << 25;
  int up;
  int down;

  RV_KERNEL int least() const { return bound - down; }
  RV_KERNEL int greatest() const { return up - bound; }
};

/// One for each task. There is a value for each item, and all are below ValueRange::bound in size.
Buffer<ValueRange> find_ranges(Backend& backend, const PartsView& parts, LocalIndex size,
                               const Buffer<int>& values);

/// Each task's range is spread over the levels.
Buffer<Level> round_to_levels(Backend& backend, const PartsView& parts, LocalIndex size,
                              const Buffer<int>& values);

/// A warp takes a long run of vertices, since a large part's updates all go to one address.
struct MeasureRanges {
  static constexpr LocalIndex run = 1024;
  PartsView parts;
  LocalIndex size;
  const int* values;
  ValueRange* ranges;

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, Index i) const {
    const Index runs = ceil_div(size, run);
    const Index trial = i / runs;
    const Index last = std::min(Index{size}, (i % runs + 1) * run);
    for (Index begin = i % runs * run; begin < last;) {
      const LocalIndex part = parts.of_vertex[begin];
      const Index end = std::min(last, Index{parts.starts[part + 1]});
      auto own = warp.template per_lane<ValueRange>();
      warp.each([&](int lane) {
        for (Index vertex = begin + lane; vertex < end; vertex += warp_size) {
          const int value = values[trial * size + vertex];
          own[lane] = {std::max(own[lane].up, ValueRange::bound + value),
                       std::max(own[lane].down, ValueRange::bound - value)};
        }
      });
      const int up = warp.max([&](int lane) { return own[lane].up; });
      const int down = warp.max([&](int lane) { return own[lane].down; });
      warp.each([&](int lane) {
        if (lane > 0) return;
        atomic_max(&ranges[trial * parts.count + part].up, up);
        atomic_max(&ranges[trial * parts.count + part].down, down);
      });
      begin = end;
    }
  }
};

struct RoundValues {
  PartsView parts;
  const int* values;
  const ValueRange* ranges;
  Level* levels;

  RV_KERNEL void operator()(Item item) const {
    const ValueRange range = ranges[parts.task(item)];
    const int step = (range.greatest() - range.least()) / level_count + 1;
    levels[item.index()] = static_cast<Level>((values[item.index()] - range.least()) / step);
  }
};

}  // namespace resolvent::detail::dissection
