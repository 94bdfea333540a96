#include "factor/triangular/schedule.hpp"

#include "core/algorithms.hpp"
#include "factor/launch.hpp"

namespace resolvent::detail {

Levels::Levels(Backend& backend, const TrianglePattern& triangle) : labels(backend, triangle.view().rows) {
  const Timed timed(backend, "factor levels");
  const Pattern pattern = triangle.view();
  labels.zero();
  for_each_in_turn(backend, pattern.slices(), LabelRows<Level>{{pattern, triangle.order()}, labels.data()});

  const auto most = reduce(backend, pattern.rows, MeasureLevels{pattern, labels.data()});
  count = most.levels;
  longest_row = most.longest_row;
  const Index entries_that_hide_a_launch = backend.is_accelerator() ? 1 << 18 : 1 << 16;
  are_large =
      count <= (backend.is_accelerator() ? 4 : 1) || pattern.entries >= count * entries_that_hide_a_launch;
}

Schedule::Schedule(Backend& backend, const Pattern& triangle, const Levels& levels, bool spreads_rows)
    : levels_(levels.count), longest_row_(levels.longest_row) {
  const Timed timed(backend, "factor schedule");
  const Index n = triangle.rows;
  constexpr Index one_round_of_loads = 8;
  const Index entries_per_lane = spreads_rows ? one_round_of_loads : n;
  const Buffer<Index> groups(backend, n);
  const Buffer<Index> rows(backend, n);
  for_each(backend, n,
           AssignGroups{triangle, levels.labels.data(), entries_per_lane, groups.data(), rows.data()});
  const Index group_count = levels_ * shifts;
  sort_by_key(backend, groups.data(), rows.data(), n, group_count);
  rows_ = Buffer<LocalIndex>(backend, n);
  generate(backend, n, rows_.data(), NarrowRows{rows.data()});

  const Buffer<Index> first_rows(backend, group_count + 1);
  first_gangs_ = Buffer<Index>(backend, group_count + 1);
  for_each(backend, group_count + 1, FindGroups{groups.data(), n, first_rows.data(), first_gangs_.data()});
  exclusive_scan(backend, first_gangs_.data(), group_count);
  gangs_ = Buffer<Gang>(backend, read_back(backend, first_gangs_.data() + group_count));
  generate(backend, gangs(), gangs_.data(),
           FormGangs{group_count, first_rows.data(), first_gangs_.data(), rows_.data()});
}

std::vector<Index> Schedule::level_starts(Backend& backend) const {
  std::vector<Index> starts = downloaded(backend, first_gangs_.data(), first_gangs_.size());
  for (Index level = 0; level <= levels_; ++level) starts[level] = starts[level * shifts];
  starts.resize(levels_ + 1);
  return starts;
}

}  // namespace resolvent::detail
