#include "ordering/orderings.hpp"

#include <cstdlib>
#include <future>

#include "factor/incomplete/fill.hpp"
#include "ordering/graph.hpp"
#include "reference.hpp"

namespace resolvent::testing {
namespace {

using Ordering = Order (*)(PatternView);

std::vector<Ordering> symmetric_orderings() {
  std::vector<Ordering> orderings{reverse_cuthill_mckee, approximate_minimum_degree};
  if (has_nested_dissection()) orderings.push_back(nested_dissection);
  return orderings;
}

std::vector<Ordering> all_orderings() {
  std::vector<Ordering> orderings = symmetric_orderings();
  orderings.push_back(column_minimum_degree);
  return orderings;
}

HostPattern diagonal(int rows) {
  return canonical(from_rows(rows, std::vector<std::vector<LocalIndex>>(rows)));
}

HostPattern shuffled(const HostPattern& pattern) {
  return renumbered(pattern, shuffled_order(pattern.rows()));
}

/// Paths of 7 vertices, each edge stored once, and then 5 vertices with no edge.
HostPattern disconnected(int paths) {
  std::vector<std::vector<LocalIndex>> rows(7 * paths + 5);
  for (LocalIndex row = 0; row < 7 * paths; ++row) {
    if (row % 7 > 0) rows[row].push_back(row - 1);
  }
  return shuffled(from_rows(std::ssize(rows), rows));
}

Index bandwidth(const HostPattern& pattern, const Order& order) {
  const HostPattern ordered = renumbered(pattern, order);
  Index widest = 0;
  ordered.for_each_entry(
      [&](Index row, Index k) { widest = std::max(widest, std::abs(ordered.columns[k] - row)); });
  return widest;
}

Index complete_entries(const HostPattern& pattern, const Order& order) {
  return std::ssize(fill_pattern(view(pattern), order, std::numeric_limits<int>::max()).columns);
}

TEST(Orderings, NameEachUnknownOnceAndRepeat) {
  const HostPattern arrow = canonical(with_row_of_length(diagonal(400), 3, 400));
  for (const HostPattern& pattern : {diagonal(0), diagonal(1), diagonal(200), canonical(stencil(2, 1)), arrow,
                                     disconnected(40), canonical(scattered(300, 300, 0, 6, 300))}) {
    for (const Ordering ordering : all_orderings()) {
      Order order = ordering(view(pattern));
      EXPECT_EQ(order, ordering(view(pattern)));
      std::ranges::sort(order);
      EXPECT_EQ(order, natural_order(pattern.rows()));
    }
  }
}

TEST(Orderings, SeeAMatrixAndItsTransposeAlike) {
  const HostPattern pattern = canonical(scattered(200, 200, 0, 4, 30));
  const Pattern transpose = transposed(view(pattern));
  ASSERT_NE(transpose.columns, pattern.columns);
  for (const Ordering ordering : symmetric_orderings()) {
    EXPECT_EQ(ordering(view(pattern)), ordering(transpose.view()));
  }
}

TEST(Orderings, CuthillMcKeeRecoversTheBand) {
  const HostPattern strip = shuffled(stencil(5, 60));
  EXPECT_GT(bandwidth(strip, natural_order(strip.rows())), 200);
  EXPECT_LE(bandwidth(strip, reverse_cuthill_mckee(view(strip))), 6);
  // Only a start at the end of each path gives 1.
  const HostPattern paths = disconnected(10);
  EXPECT_EQ(bandwidth(paths, reverse_cuthill_mckee(view(paths))), 1);
}

TEST(Orderings, LeaveAStarWithNoFill) {
  std::vector<std::vector<LocalIndex>> rows(30, {0});
  rows[0] = natural_order(30);
  const HostPattern star = canonical(from_rows(30, rows));
  EXPECT_EQ(complete_entries(star, natural_order(30)), 30 * 30);
  for (const Ordering ordering : symmetric_orderings()) {
    EXPECT_EQ(complete_entries(star, ordering(view(star))), star.entries());
  }
}

TEST(Orderings, GiveLessFillThanABand) {
  const HostPattern grid = shuffled(stencil(40, 40));
  const Index banded = complete_entries(grid, reverse_cuthill_mckee(view(grid)));
  EXPECT_LT(complete_entries(grid, approximate_minimum_degree(view(grid))), 0.6 * banded);
  EXPECT_LT(complete_entries(grid, column_minimum_degree(view(grid))), 0.9 * banded);
  if (has_nested_dissection()) {
    EXPECT_LT(complete_entries(grid, nested_dissection(view(grid))), 0.6 * banded);
  }
}

TEST(NestedDissection, IsTheSameOnTwoThreadsAndKeepsTheUsersRandomNumbers) {
  const HostPattern grid = canonical(stencil(60, 60));
  const auto dissect = [&] { return nested_dissection(view(grid)); };
  if (!has_nested_dissection()) return expect_input_error(dissect, "METIS");

  std::srand(5);
  const int next_random = std::rand();
  std::srand(5);
  const Order alone = dissect();
  auto other = std::async(std::launch::async, dissect);
  EXPECT_EQ(dissect(), alone);
  EXPECT_EQ(other.get(), alone);
  EXPECT_EQ(std::rand(), next_random);
}

}  // namespace
}  // namespace resolvent::testing
