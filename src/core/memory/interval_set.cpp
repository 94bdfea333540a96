#include "core/memory/interval_set.hpp"

#include <algorithm>
#include <iterator>

namespace resolvent::detail {

void IntervalSet::insert(Interval interval) {
  if (contains(interval)) return;
  const auto first = std::ranges::lower_bound(intervals_, interval.begin, {}, &Interval::end);
  const auto last = std::ranges::upper_bound(intervals_, interval.end, {}, &Interval::begin);
  if (first != last) {
    interval = {std::min(interval.begin, first->begin), std::max(interval.end, std::prev(last)->end)};
  }
  intervals_.insert(intervals_.erase(first, last), interval);
}

void IntervalSet::erase(Interval interval) {
  const auto first = std::ranges::upper_bound(intervals_, interval.begin, {}, &Interval::end);
  const auto last = std::ranges::lower_bound(intervals_, interval.end, {}, &Interval::begin);
  if (interval.begin == interval.end || first >= last) return;
  const Interval before{first->begin, interval.begin};
  const Interval after{interval.end, std::prev(last)->end};
  auto gap = intervals_.erase(first, last);
  if (after.begin < after.end) gap = intervals_.insert(gap, after);
  if (before.begin < before.end) intervals_.insert(gap, before);
}

bool IntervalSet::contains(Interval interval) const {
  if (interval.begin == interval.end) return true;
  const auto holder = std::ranges::upper_bound(intervals_, interval.begin, {}, &Interval::end);
  return holder != intervals_.end() && holder->begin <= interval.begin && interval.end <= holder->end;
}

std::vector<Interval> IntervalSet::present(Interval interval) const {
  std::vector<Interval> parts;
  if (interval.begin == interval.end) return parts;
  auto next = std::ranges::upper_bound(intervals_, interval.begin, {}, &Interval::end);
  for (; next != intervals_.end() && next->begin < interval.end; ++next) {
    parts.push_back({std::max(next->begin, interval.begin), std::min(next->end, interval.end)});
  }
  return parts;
}

std::vector<Interval> IntervalSet::missing(Interval interval) const {
  std::vector<Interval> gaps;
  Index position = interval.begin;
  for (const Interval part : present(interval)) {
    if (position < part.begin) gaps.push_back({position, part.begin});
    position = part.end;
  }
  if (position < interval.end) gaps.push_back({position, interval.end});
  return gaps;
}

}  // namespace resolvent::detail
