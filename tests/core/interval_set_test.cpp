#include "core/memory/interval_set.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace resolvent::detail {
namespace {

constexpr Index universe = 40;

std::vector<Interval> runs_of(const std::vector<bool>& members, Interval within, bool wanted) {
  std::vector<Interval> runs;
  for (Index i = within.begin; i < within.end; ++i) {
    if (members[i] != wanted) continue;
    if (runs.empty() || runs.back().end != i) runs.push_back({i, i});
    ++runs.back().end;
  }
  return runs;
}

TEST(IntervalSet, AgreesWithABitmapUnderRandomChanges) {
  std::mt19937 generator(1);
  const auto random_interval = [&] {
    const auto begin = static_cast<Index>(generator() % universe);
    return Interval{begin, std::min(universe, begin + static_cast<Index>(generator() % 9))};
  };
  IntervalSet set;
  std::vector<bool> members(universe);
  for (int step = 0; step < 3000; ++step) {
    const Interval changed = random_interval();
    const bool inserts = generator() % 2 == 0;
    inserts ? set.insert(changed) : set.erase(changed);
    std::fill(members.begin() + changed.begin, members.begin() + changed.end, inserts);

    const Interval asked = random_interval();
    ASSERT_EQ(set.present(asked), runs_of(members, asked, true));
    ASSERT_EQ(set.missing(asked), runs_of(members, asked, false));
    ASSERT_EQ(set.contains(asked), runs_of(members, asked, false).empty());
  }
}

}  // namespace
}  // namespace resolvent::detail
