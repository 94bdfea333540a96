#pragma once

// What a sparse batch keeps between solves: its pattern, and all that is derived from it. It has no values.

#include <array>
#include <memory>

#include "batch/analysis.hpp"
#include "batch/sparse_rows.hpp"
#include "core/buffer.hpp"

namespace resolvent::detail::batch {

/// A schedule on the device.
class Schedule {
 public:
  Schedule(Backend& backend, const std::vector<Entry>& entries, PivotOrder order, Fill fill);

  const PivotOrder& order() const { return order_; }
  Index positions() const { return columns_.size(); }
  Index terms() const { return terms_.size(); }
  ScheduleView view() const;

 private:
  PivotOrder order_;
  Buffer<Level> levels_;
  Buffer<Step> steps_;
  Buffer<EntrySum> sums_;
  Buffer<EntryPlace> places_;
  Buffer<int> diagonals_;
  Buffer<Term> terms_;
  Buffer<int> columns_;
};

/// The pattern of the matrices that are solved with: the given ones, or their transposes. Each schedule is
/// made when it is first needed.
class OrientedPattern {
 public:
  OrientedPattern(Backend& backend, host::PatternView pattern, bool transposes);

  RowsView rows() const;
  /// The places of rows(), with their padding.
  Index places() const { return columns_.size(); }
  bool has_diagonal() const { return has_diagonal_; }
  /// Whether incomplete() is sure to have no more than most_terms.
  bool suits_ilu() const;

  /// With diagonal pivots.
  const Elimination& elimination();
  const Schedule& complete();
  /// Of ILU(0), whose sources are the places of rows().
  const Schedule& incomplete();
  /// Null if it would be too large. The last one is kept.
  const Schedule* with_pivots(PivotOrder order);

 private:
  Backend& backend_;
  int rows_;
  int stride_;
  bool has_diagonal_ = false;
  std::vector<Entry> entries_;
  std::vector<int> entry_places_;
  Buffer<RowRange> ranges_;
  Buffer<int> columns_;
  Buffer<int> sources_;
  Buffer<int> mirrors_;
  std::optional<Elimination> elimination_;
  std::optional<Schedule> complete_;
  std::optional<Schedule> incomplete_;
  std::optional<Schedule> pivoted_;
};

/// The user's pattern, in which a row's columns may be in any order, and may repeat.
class BatchPattern {
 public:
  BatchPattern(Backend& backend, host::Pattern given);

  /// With no repeats. Unless there were any, it is the user's, in the same order.
  const host::Pattern& distinct() const { return distinct_; }
  bool has_repeats() const { return repeat_sources_.size() > 0; }
  /// For each distinct entry, a range of the sources, which are places among the user's values.
  const int* repeat_offsets() const { return repeat_offsets_.data(); }
  const int* repeat_sources() const { return repeat_sources_.data(); }

  OrientedPattern& oriented(bool transposes);

 private:
  Backend& backend_;
  host::Pattern distinct_;
  Buffer<int> repeat_offsets_;
  Buffer<int> repeat_sources_;
  std::array<std::optional<OrientedPattern>, 2> oriented_;
};

}  // namespace resolvent::detail::batch
