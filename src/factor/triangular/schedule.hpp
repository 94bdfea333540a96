#pragma once

// A triangle's rows by level: those of one level need only rows of lower levels, so they can go side by side.

#include <vector>

#include "factor/triangular/triangle.hpp"

namespace resolvent::detail {

/// One warp's rows, all of one level. Each has 2^shift lanes, which take its entries in turn.
struct alignas(16) Gang {
  LocalIndex first = 0;  ///< In the schedule's rows.
  LocalIndex gate =
      -1;  ///< A row two levels lower. Until that is done, asking for the gang's inputs is no use.
  int rows = 0;
  int shift = 0;

  RV_KERNEL int lanes() const { return 1 << shift; }
  RV_KERNEL int part(int lane) const { return lane & (lanes() - 1); }
  RV_KERNEL bool has_row(int lane) const { return lane >> shift < rows; }
  /// A lane with no row gets the last one.
  RV_KERNEL LocalIndex row(const LocalIndex* all_rows, int lane) const {
    return all_rows[first + std::min(lane >> shift, rows - 1)];
  }
};

struct ScheduleView {
  const Gang* gangs;
  const LocalIndex* rows;
};

struct Levels {
  Levels(Backend& backend, const TrianglePattern& triangle);

  Buffer<int> labels;  ///< Each row's level, plus 1.
  Index count = 0;
  Index longest_row = 0;
  /// Whether they are so few or so large that a launch for each is the quickest way through them.
  bool are_large = false;
};

class Schedule {
 public:
  /// With `spreads_rows`, longer rows get more lanes.
  Schedule(Backend& backend, const Pattern& triangle, const Levels& levels, bool spreads_rows);

  ScheduleView view() const { return {gangs_.data(), rows_.data()}; }
  Index gangs() const { return gangs_.size(); }
  Index levels() const { return levels_; }
  Index longest_row() const { return longest_row_; }

  /// Each level's first gang, and then their number. Blocks.
  std::vector<Index> level_starts(Backend& backend) const;

 private:
  Index levels_ = 0;
  Index longest_row_ = 0;
  Buffer<LocalIndex> rows_;
  Buffer<Gang> gangs_;
  Buffer<Index> first_gangs_;  // Of each group.
};

/// A group is the rows of one level that have one shift, and is numbered level × shifts + shift.
inline constexpr int shifts = warp_bits + 1;

struct Level {
  Pattern pattern;
  SweepOrder order;

  struct Seen {
    int level = 0;
    RV_KERNEL void add(int needed) { level = std::max(level, needed + 1); }
    RV_KERNEL int label() const { return level; }
  };

  RV_KERNEL Index row(Index step) const { return order.row_at(step); }
  RV_KERNEL Index end(Index row) const { return pattern.end(row); }
};

struct MeasureLevels {
  struct Sum {
    Index levels = 0;
    Index longest_row = 0;
    RV_KERNEL Sum& operator+=(const Sum& other) {
      return *this = {std::max(levels, other.levels), std::max(longest_row, other.longest_row)};
    }
  };

  Pattern triangle;
  const int* labels;

  RV_KERNEL void operator()(Index row, Sum& most) const { most += {labels[row], triangle.length(row)}; }
};

struct AssignGroups {
  Pattern triangle;
  const int* labels;
  Index entries_per_lane;
  Index* groups;
  Index* rows;

  RV_KERNEL void operator()(Index row) const {
    int shift = 0;
    while (shift < shifts - 1 && triangle.length(row) > entries_per_lane << shift) ++shift;
    groups[row] = Index{labels[row] - 1} * shifts + shift;
    rows[row] = row;
  }
};

struct FindGroups {
  const Index* sorted_groups;
  Index rows;
  Index* first_rows;
  Index* gang_counts;

  RV_KERNEL void operator()(Index group) const {
    const Index first = first_rows[group] = lower_bound(sorted_groups, 0, rows, group);
    gang_counts[group] =
        ceil_div(lower_bound(sorted_groups, first, rows, group + 1) - first, warp_size >> group % shifts);
  }
};

struct FormGangs {
  static constexpr int lag = 2;
  Index groups;
  const Index* first_rows;
  const Index* first_gangs;
  const LocalIndex* rows;

  RV_KERNEL Gang operator()(Index index) const {
    const Index group = lower_bound(first_gangs, 0, groups + 1, index + 1) - 1;
    const auto shift = static_cast<int>(group % shifts);
    const Index first = first_rows[group] + (index - first_gangs[group]) * (warp_size >> shift);
    const Index count = std::min<Index>(warp_size >> shift, first_rows[group + 1] - first);
    return {static_cast<LocalIndex>(first), gate(group / shifts, first), static_cast<int>(count), shift};
  }

  /// At the same place in its level, so that the gangs watch different addresses.
  RV_KERNEL LocalIndex gate(Index level, Index position) const {
    if (level < lag) return -1;
    const auto start = [&](Index of) { return first_rows[of * shifts]; };
    return rows[start(level - lag) + (position - start(level)) *
                                         (start(level - lag + 1) - start(level - lag)) /
                                         (start(level + 1) - start(level))];
  }
};

struct NarrowRows {
  const Index* rows;
  RV_KERNEL LocalIndex operator()(Index i) const { return static_cast<LocalIndex>(rows[i]); }
};

}  // namespace resolvent::detail
