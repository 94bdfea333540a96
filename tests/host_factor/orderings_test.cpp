#include "ordering/orderings.hpp"

#include <random>
#include <set>

#include "factor/incomplete/fill.hpp"
#include "ordering/graph.hpp"
#include "ordering/matching.hpp"
#include "reference.hpp"

namespace resolvent::testing {
namespace {

using Ordering = Order (*)(PatternView);

Order by_degree(PatternView graph) { return approximate_minimum_degree(graph); }
Order dissect(PatternView graph) { return nested_dissection(graph); }
Order least_fill(PatternView graph) { return least_fill_ordering(graph, {}).order; }
constexpr std::array<Ordering, 4> orderings{reverse_cuthill_mckee, by_degree, dissect, least_fill};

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

TEST(Orderings, LargeRandomGraphGetsMinimumDegree) {
  constexpr LocalIndex size = 12'000;
  std::mt19937 random(1);
  std::vector<std::set<LocalIndex>> rows(size);
  for (LocalIndex own = 0; own < size; ++own) {
    rows[own].insert(own);
    for (int link = 0; link < 3; ++link) {
      const auto other = static_cast<LocalIndex>(random() % size);
      rows[own].insert(other);
      rows[other].insert(own);
    }
  }
  detail::host::Pattern graph{{0}, {}};
  for (const auto& row : rows) {
    graph.columns.insert(graph.columns.end(), row.begin(), row.end());
    graph.offsets.push_back(std::ssize(graph.columns));
  }
  const auto operations = [&](Ordering ordering) {
    return elimination_tree(graph.view(), ordering(graph.view())).squares();
  };
  EXPECT_EQ(operations(least_fill), operations(by_degree));
  EXPECT_LT(operations(least_fill), operations(dissect));
}

TEST(Orderings, NameEachUnknownOnceAndRepeat) {
  const HostPattern arrow = canonical(with_row_of_length(diagonal(400), 3, 400));
  for (const HostPattern& pattern :
       {diagonal(0), diagonal(1), diagonal(200), canonical(stencil(2, 1)), arrow, disconnected(40),
        canonical(blocked(stencil(15, 15), 3, 3)), canonical(scattered(300, 300, 0, 6, 300))}) {
    const Pattern graph = symmetrised(view(pattern));
    for (const Ordering ordering : orderings) {
      Order order = ordering(graph.view());
      EXPECT_EQ(order, ordering(graph.view()));
      std::ranges::sort(order);
      EXPECT_EQ(order, natural_order(pattern.rows()));
    }
  }
}

TEST(Orderings, CuthillMcKeeRecoversTheBand) {
  const HostPattern strip = shuffled(stencil(5, 60));
  EXPECT_GT(bandwidth(strip, natural_order(strip.rows())), 200);
  EXPECT_LE(bandwidth(strip, reverse_cuthill_mckee(view(strip))), 6);
  // Only a start at the end of each path gives 1.
  const HostPattern paths = disconnected(10);
  EXPECT_EQ(bandwidth(paths, reverse_cuthill_mckee(symmetrised(view(paths)).view())), 1);
}

TEST(Orderings, LeaveAStarWithNoFill) {
  std::vector<std::vector<LocalIndex>> rows(30, {0});
  rows[0] = natural_order(30);
  const HostPattern star = canonical(from_rows(30, rows));
  EXPECT_EQ(complete_entries(star, natural_order(30)), 30 * 30);
  for (const Ordering ordering : orderings) {
    EXPECT_EQ(complete_entries(star, ordering(view(star))), star.entries());
  }
}

TEST(Orderings, GiveLessFillThanABand) {
  const HostPattern grid = shuffled(stencil(40, 40));
  const Index banded = complete_entries(grid, reverse_cuthill_mckee(view(grid)));
  EXPECT_LT(complete_entries(grid, approximate_minimum_degree(view(grid))), 0.6 * banded);
  EXPECT_LT(complete_entries(grid, nested_dissection(view(grid))), 0.6 * banded);
}

TEST(NestedDissection, IsTheSameOnAnyNumberOfThreadsAndBeatsMinimumDegreeOnAMesh) {
  const HostPattern grid = shuffled(stencil(150, 150));
  const Order alone = nested_dissection(view(grid));
  detail::CpuBackend three(3);
  EXPECT_EQ(nested_dissection(view(grid), detail::Threads(three)), alone);
  EXPECT_LT(elimination_tree(view(grid), alone).squares(),
            elimination_tree(view(grid), approximate_minimum_degree(view(grid))).squares());
}

TEST(EliminationTree, CountsTheEntriesOfTheFactors) {
  for (const HostPattern& pattern :
       {disconnected(6), shuffled(stencil(12, 9)), canonical(scattered(90, 90, 0, 3, 90))}) {
    const Pattern graph = symmetrised(view(pattern));
    const HostPattern symmetric{pattern.rows(), graph.offsets, graph.columns};
    const Order order = shuffled_order(pattern.rows());
    const EliminationTree tree = elimination_tree(graph.view(), order);
    EXPECT_EQ(2 * tree.entries() - pattern.rows(), complete_entries(symmetric, order));
    EXPECT_EQ(complete_entries(symmetric, tree.order), complete_entries(symmetric, order));
  }
}

TEST(Matching, HasShiftsThatProveItTheHeaviest) {
  const HostPattern pattern = canonical(scattered(300, 300, 1, 5, 300));
  std::vector<int> exponents(pattern.entries());
  std::ranges::generate(
      exponents, [random = std::mt19937(4)]() mutable { return static_cast<int>(random() % 200) - 100; });
  const Matching matching = heaviest_matching(view(pattern), exponents, 0);
  ASSERT_FALSE(matching.unmatched_row);
  Index matched = 0;
  for_each_entry(view(pattern), [&](LocalIndex row, LocalIndex column, Index k) {
    const Index scaled = exponents[k] + matching.row_shifts[row] + matching.column_shifts[column];
    EXPECT_LE(scaled, 0);
    matched += matching.rows[column] == row && scaled == 0 ? 1 : 0;
  });
  EXPECT_EQ(matched, 300);
  EXPECT_EQ(std::set(matching.rows.begin(), matching.rows.end()).size(), 300);
}

}  // namespace
}  // namespace resolvent::testing
