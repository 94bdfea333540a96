#include "ordering/dissection/separator/levels.hpp"

namespace resolvent::detail::dissection {

Buffer<ValueRange> find_ranges(Backend& backend, const PartsView& parts, LocalIndex size,
                               const Buffer<int>& values) {
  const Index trials = values.size() / size;
  auto ranges = zeros<ValueRange>(backend, trials * parts.count);
  for_each_warp(backend, trials * ceil_div(size, MeasureRanges::run),
                MeasureRanges{parts, size, values.data(), ranges.data()});
  return ranges;
}

Buffer<Level> round_to_levels(Backend& backend, const PartsView& parts, LocalIndex size,
                              const Buffer<int>& values) {
  const Buffer<ValueRange> ranges = find_ranges(backend, parts, size, values);
  Buffer<Level> levels(backend, values.size());
  each(backend, size, RoundValues{parts, values.data(), ranges.data(), levels.data()},
       static_cast<int>(values.size() / size));
  return levels;
}

}  // namespace resolvent::detail::dissection
