#pragma once

#include <vector>

#include "resolvent/types.hpp"

namespace resolvent::detail {

/// [begin, end).
struct Interval {
  Index begin = 0;
  Index end = 0;

  friend bool operator==(Interval, Interval) = default;
};

/// A set of integers, kept as sorted intervals that do not touch.
class IntervalSet {
 public:
  void insert(Interval interval);
  void erase(Interval interval);
  bool contains(Interval interval) const;

  /// The parts of an interval that are in the set, and those that are not.
  std::vector<Interval> present(Interval interval) const;
  std::vector<Interval> missing(Interval interval) const;

 private:
  std::vector<Interval> intervals_;
};

}  // namespace resolvent::detail
