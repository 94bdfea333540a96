#pragma once

// The symbolic step of a sparse batch, on the host.

#include <optional>
#include <vector>

#include "batch/schedule.hpp"
#include "ordering/pattern.hpp"

namespace resolvent::detail::batch {

struct Entry {
  int row;
  int column;
  int source;  ///< Its place among the values.
};

/// The row and the column of each step's pivot.
struct PivotOrder {
  host::Order rows;
  host::Order columns;

  friend bool operator==(const PivotOrder&, const PivotOrder&) = default;
};

/// A schedule takes 8 bytes for each term, so none has more.
inline constexpr double most_terms = 1 << 24;

/// The size of a complete factorisation.
struct Elimination {
  PivotOrder order;
  double terms;  ///< Each is two multiplications. Infinite if there are over most_terms.
  int levels;
};

Elimination elimination_by(const std::vector<Entry>& entries, PivotOrder order);

/// With diagonal pivots. A level counts as so many terms.
Elimination cheapest_elimination(const std::vector<Entry>& entries, int rows, double level_cost);

/// Unknowns of one colour are not coupled, so an incomplete factorisation has a level for each colour.
PivotOrder colour_order(const std::vector<Entry>& entries, int rows);

/// Dissects the graph down to single vertices, which gives few levels even on a path.
host::Order dissection_by_level_sets(host::PatternView graph);

/// ScheduleView's arrays.
struct HostSchedule {
  std::vector<Level> levels;
  std::vector<Step> steps;
  std::vector<EntrySum> sums;
  std::vector<EntryPlace> places;
  std::vector<int> diagonals;
  std::vector<Term> terms;
  std::vector<int> columns;
};

enum class Fill { complete, none };

HostSchedule schedule_of(const std::vector<Entry>& entries, const PivotOrder& order, Fill fill);

}  // namespace resolvent::detail::batch
