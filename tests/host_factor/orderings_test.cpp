#include "ordering/orderings.hpp"

#include <random>
#include <set>

#include "factor/direct/analysis/tree/assembly_tree.hpp"
#include "factor/incomplete/fill.hpp"
#include "ordering/dissection/dissection.hpp"
#include "ordering/graph.hpp"
#include "ordering/matching.hpp"
#include "ordering/on_host.hpp"
#include "reference.hpp"

namespace resolvent::testing {
namespace {

using Ordering = Order (*)(PatternView);

Order by_degree(PatternView graph) { return approximate_minimum_degree(graph); }
Order dissect_on(int threads, PatternView graph) {
  detail::CpuBackend cpu(threads);
  return downloaded(cpu, nested_dissection(cpu, detail::pattern_of(graph), nullptr).data(), graph.rows());
}
Order dissect(PatternView graph) { return dissect_on(1, graph); }
Order least_fill(PatternView graph) {
  detail::CpuBackend cpu(1);
  return least_fill_ordering(cpu, graph).order;
}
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
  EXPECT_LT(complete_entries(grid, dissect(view(grid))), 0.6 * banded);
}

TEST(NestedDissection, IsTheSameOnAnyNumberOfThreadsAndBeatsMinimumDegreeOnAMesh) {
  const HostPattern grid = shuffled(stencil(150, 150));
  const Order alone = dissect(view(grid));
  EXPECT_EQ(dissect_on(3, view(grid)), alone);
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

TEST(SymbolicAnalysis, IsTheSameOnAnyNumberOfThreads) {
  const auto assembled = [](int threads, PatternView graph, const EliminationTree& columns) {
    detail::CpuBackend cpu(threads);
    const detail::AssemblyTree tree(cpu, detail::pattern_of(graph),
                                    detail::find_supernodes(cpu, {cpu, columns}, nullptr, nullptr));
    return std::pair(downloaded(cpu, tree.borders.data(), tree.borders.size()),
                     downloaded(cpu, tree.places_in_parent.data(), tree.borders.size()));
  };
  for (const HostPattern& pattern :
       {shuffled(stencil(160, 160)), canonical(stencil(3, 9000)), disconnected(6000)}) {
    const Pattern graph = symmetrised(view(pattern));
    for (const Order& order : {by_degree(graph.view()), dissect(graph.view()),
                               reverse_cuthill_mckee(graph.view()), shuffled_order(pattern.rows())}) {
      const EliminationTree alone = elimination_tree(graph.view(), order);
      for (const int count : {2, 3}) {
        detail::CpuBackend backend(count);
        const detail::Threads threads(backend);
        ASSERT_EQ(detail::host::symbolic_shares(graph.view(), threads), count);
        const EliminationTree shared = elimination_tree(graph.view(), order, threads);
        EXPECT_EQ(shared.order, alone.order);
        EXPECT_EQ(shared.parents, alone.parents);
        EXPECT_EQ(shared.counts, alone.counts);
        if (alone.entries() > 1e7) continue;  // The borders would be long.
        EXPECT_EQ(assembled(count, graph.view(), alone), assembled(1, graph.view(), alone));
      }
    }
  }
}

TEST(Orderings, APlaneMeshWithAWideStencilGetsMinimumDegree) {
  // The cells of a grid each couple nine nodes. So a level of a search is two nodes thick, and a separator
  // one.
  constexpr LocalIndex side = 301;
  std::vector<std::vector<LocalIndex>> rows(Index{side} * side);
  const auto reach = [](LocalIndex at) {
    Order near;
    for (LocalIndex other = std::max(at - 2 + at % 2, 0); other < at + 3 - at % 2 && other < side; ++other)
      near.push_back(other);
    return near;
  };
  for (LocalIndex node = 0; node < side * side; ++node) {
    for (const LocalIndex y : reach(node / side)) {
      for (const LocalIndex x : reach(node % side)) rows[node].push_back(y * side + x);
    }
  }
  const HostPattern mesh = canonical(from_rows(std::ssize(rows), rows));
  EXPECT_EQ(least_fill(view(mesh)), elimination_tree(view(mesh), by_degree(view(mesh))).order);
}

TEST(Matching, HasShiftsThatProveItTheHeaviest) {
  const HostPattern pattern = canonical(scattered(300, 300, 1, 5, 300));
  // A narrow range makes many paths equally short.
  for (const int range : {200, 4}) {
    std::vector<int> exponents(pattern.entries());
    std::ranges::generate(exponents, [range, random = std::mt19937(4)]() mutable {
      return static_cast<int>(random() % range) - 100;
    });
    const MatchingShifts plain{std::vector(300, -100), std::vector(300, 0)};
    const Matching matching = completed_matching(view(pattern), exponents, {Order(300, -1), plain}, plain, 0);
    ASSERT_FALSE(matching.unmatched_row);
    Index matched = 0;
    for_each_entry(view(pattern), [&](LocalIndex row, LocalIndex column, Index k) {
      const Index scaled = exponents[k] + matching.shifts.rows[row] + matching.shifts.columns[column];
      EXPECT_LE(scaled, 0);
      matched += matching.rows[column] == row && scaled == 0 ? 1 : 0;
    });
    EXPECT_EQ(matched, 300);
    EXPECT_EQ(std::set(matching.rows.begin(), matching.rows.end()).size(), 300);
  }
}

}  // namespace
}  // namespace resolvent::testing
