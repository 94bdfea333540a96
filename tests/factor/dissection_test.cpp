// Nested dissection, against minimum degree and on graphs that are hard to dissect.

#include "ordering/dissection/dissection.hpp"

#include <gmock/gmock.h>

#include <array>
#include <random>

#include "core/internals.hpp"
#include "distributed/halo_plan.hpp"
#include "ordering/graph.hpp"
#include "ordering/orderings.hpp"
#include "support/devices.hpp"

namespace resolvent::testing {
namespace dissection_test {
namespace {

namespace host = detail::host;

class Edges {
 public:
  explicit Edges(LocalIndex size) : rows_(size) {
    for (LocalIndex vertex = 0; vertex < size; ++vertex) rows_[vertex].push_back(vertex);
  }

  LocalIndex size() const { return static_cast<LocalIndex>(rows_.size()); }

  void join(LocalIndex one, LocalIndex other) {
    rows_[one].push_back(other);
    rows_[other].push_back(one);
  }

  /// Copies a graph onto the vertices from `first` on.
  void add(const host::Pattern& graph, LocalIndex first = 0) {
    host::for_each_entry(
        graph.view(), [&](LocalIndex row, LocalIndex column, Index) { join(first + row, first + column); });
  }

  host::Pattern graph() const {
    host::Pattern pattern{{0}, {}};
    for (std::vector<LocalIndex> row : rows_) {
      std::ranges::sort(row);
      std::ranges::unique_copy(row, std::back_inserter(pattern.columns));
      pattern.offsets.push_back(std::ssize(pattern.columns));
    }
    return pattern;
  }

 private:
  std::vector<std::vector<LocalIndex>> rows_;
};

template <class Adjacent>
host::Pattern graph_where(LocalIndex size, Adjacent are_adjacent) {
  Edges edges(size);
  for (LocalIndex one = 0; one < size; ++one) {
    for (LocalIndex other = 0; other < one; ++other) {
      if (are_adjacent(one, other)) edges.join(one, other);
    }
  }
  return edges.graph();
}

enum class Stencil { faces, corners };

host::Pattern lattice(int nx, int ny, int nz, Stencil stencil = Stencil::faces) {
  Edges edges(nx * ny * nz);
  for (int own = 0; own < edges.size(); ++own) {
    for (int step = 0; step < 27; ++step) {
      const std::array move{step % 3 - 1, step / 3 % 3 - 1, step / 9 - 1};
      const int x = own % nx + move[0];
      const int y = own / nx % ny + move[1];
      const int z = own / nx / ny + move[2];
      if (x < 0 || x >= nx || y < 0 || y >= ny || z < 0 || z >= nz) continue;
      if (stencil == Stencil::corners || std::ranges::count(move, 0) == 2)
        edges.join(own, x + nx * (y + ny * z));
    }
  }
  return edges.graph();
}

/// Random points in a square, each joined to those near it.
host::Pattern cloud(LocalIndex size) {
  constexpr int side = 10'000;
  std::mt19937 random(1);
  std::vector<std::array<int, 2>> points(size);
  for (auto& point : points) point = {static_cast<int>(random() % side), static_cast<int>(random() % side)};
  return graph_where(size, [&](LocalIndex one, LocalIndex other) {
    const int dx = points[one][0] - points[other][0];
    const int dy = points[one][1] - points[other][1];
    return dx * dx + dy * dy < 4 * side * side / size;
  });
}

/// Each vertex joins `links` earlier ones, in proportion to their degrees.
host::Pattern power_law(LocalIndex size, int links) {
  std::mt19937 random(2);
  Edges edges(size);
  std::vector<LocalIndex> ends{0};
  for (LocalIndex vertex = 1; vertex < size; ++vertex) {
    for (int link = 0; link < links; ++link) {
      const LocalIndex other = ends[random() % ends.size()];
      edges.join(vertex, other);
      ends.insert(ends.end(), {vertex, other});
    }
  }
  return edges.graph();
}

/// A grid with a small loop on each node, and one net that joins many of the loops.
host::Pattern network(int side) {
  const LocalIndex nodes = side * side;
  Edges edges(3 * nodes + 1);
  edges.add(lattice(side, side, 1));
  for (LocalIndex node = 0; node < nodes; ++node) {
    edges.join(node, nodes + node);
    edges.join(nodes + node, 2 * nodes + node);
    edges.join(2 * nodes + node, node / 2 * 2);
    if (node % 7 == 0) edges.join(nodes + node, 3 * nodes);
  }
  return edges.graph();
}

/// Each vertex becomes several unknowns, and all are numbered at random.
host::Pattern shuffled(const host::Pattern& graph, int unknowns = 1) {
  host::Order names = host::natural_order(graph.view().rows() * unknowns);
  std::ranges::shuffle(names, std::mt19937(3));
  Edges edges(static_cast<LocalIndex>(names.size()));
  host::for_each_entry(graph.view(), [&](LocalIndex row, LocalIndex column, Index) {
    for (int k = 0; k < unknowns * unknowns; ++k)
      edges.join(names[row * unknowns + k / unknowns], names[column * unknowns + k % unknowns]);
  });
  return edges.graph();
}

host::Order order_on(const Context& context, const host::Pattern& graph, const host::Order& partners) {
  detail::Backend& backend = detail::backend_of(context);
  const auto offsets = uploaded(backend, graph.offsets);
  const auto columns = uploaded(backend, graph.columns);
  const auto pairs = uploaded(backend, partners);
  const Index rows = graph.view().rows();
  const auto found =
      detail::nested_dissection(backend, {rows, rows, columns.size(), offsets.data(), columns.data()},
                                partners.empty() ? nullptr : pairs.data());
  return downloaded(backend, found.data(), found.size());
}

/// It must be a permutation, and the same on every accelerator. The CPU's must not depend on its threads.
/// Returns the one of the two that leads to more operations.
host::Order checked_order(const host::Pattern& graph, const host::Order& partners = {}) {
  host::Order order = order_on(Context::simulated(), graph, partners);
  const host::Order on_cpu = order_on(Context::cpu(1), graph, partners);
  EXPECT_TRUE(order_on(Context::cpu(3), graph, partners) == on_cpu);
  for (host::Order sorted : {order, on_cpu}) {
    std::ranges::sort(sorted);
    EXPECT_TRUE(sorted == host::natural_order(graph.view().rows()));
  }
  on_accelerators([&](const Context& context) {
    if (context.device() == Device::simulated) return;
    EXPECT_TRUE(order_on(context, graph, partners) == order);
  });
  const auto operations = [&](const host::Order& own) {
    return host::elimination_tree(graph.view(), own).squares();
  };
  return operations(on_cpu) > operations(order) ? on_cpu : order;
}

/// Over those of AMD.
double relative_operations(const host::Pattern& graph) {
  const auto operations = [&](const host::Order& order) {
    return host::elimination_tree(graph.view(), order).squares();
  };
  return operations(checked_order(graph)) / operations(host::approximate_minimum_degree(graph.view()));
}

/// The CPU compares its dissection of a network with AMD, and an accelerator has only its own.
double relative_operations_on_accelerator(const host::Pattern& graph) {
  checked_order(graph);
  return host::elimination_tree(graph.view(), order_on(Context::simulated(), graph, {})).squares() /
         host::elimination_tree(graph.view(), host::approximate_minimum_degree(graph.view())).squares();
}

double fill(const host::Pattern& graph) {
  const auto own = static_cast<double>(std::ssize(graph.columns) + graph.view().rows()) / 2;
  return host::elimination_tree(graph.view(), checked_order(graph)).entries() - own;
}

TEST(Dissection, OrdersTheSmallestGraphs) {
  for (const LocalIndex size : {0, 1, 2, 3, 257}) {
    EXPECT_EQ(std::ssize(checked_order(Edges(size).graph())), size);
    EXPECT_EQ(std::ssize(checked_order(graph_where(size, [](auto, auto) { return true; }))), size);
  }
}

TEST(Dissection, MatchesMinimumDegreeOnAPlaneAndBeatsItInSpace) {
  EXPECT_LT(relative_operations(lattice(70, 60, 1)), 1.1);
  EXPECT_LT(relative_operations(lattice(16, 17, 18)), 0.55);
  EXPECT_LT(relative_operations(shuffled(lattice(16, 17, 18))), 0.4);
  EXPECT_LT(relative_operations(cloud(3000)), 0.9);
}

TEST(Dissection, CutsABarAcross) {
  // Each front holds up to three cross-sections, where a band holds one.
  EXPECT_LT(relative_operations(shuffled(lattice(4, 5, 200))), 3);
}

TEST(Dissection, TakesPainsWhereTheSeparatorsAreHeavy) {
  EXPECT_LT(relative_operations(shuffled(lattice(21, 21, 21, Stencil::corners), 2)), 0.3);
}

TEST(Dissection, IsNearMinimumDegreeOnNetworks) {
  EXPECT_LT(relative_operations(network(40)), 1.2);
  EXPECT_LT(relative_operations_on_accelerator(power_law(2000, 2)), 1.1);
  EXPECT_LT(relative_operations_on_accelerator(power_law(1500, 5)), 1.1);
  EXPECT_LT(relative_operations_on_accelerator(power_law(8000, 3)), 1.1);
}

TEST(Dissection, AddsLittleToChainsAndTrees) {
  constexpr LocalIndex size = 3000;
  EXPECT_EQ(fill(graph_where(size, [](auto, auto other) { return other == 0; })), 0);
  EXPECT_LT(fill(lattice(size, 1, 1)), size);
  EXPECT_LT(fill(power_law(size, 1)), size / 4);
}

TEST(Dissection, SeparatesByTheSmallerSideOfABipartiteGraph) {
  constexpr LocalIndex hubs = 20;
  EXPECT_EQ(fill(graph_where(380, [](auto one, auto other) { return other < hubs && one >= hubs; })),
            hubs * (hubs - 1) / 2);
}

TEST(Dissection, OrdersGraphsWithNoGoodSeparator) {
  std::mt19937 random(4);
  for (const unsigned percent : {5, 40, 95})
    EXPECT_LT(relative_operations_on_accelerator(
                  graph_where(400, [&](auto, auto) { return random() % 100 < percent; })),
              1.15);
}

// Many vertices can be eliminated with no fill, and all the rest come to be one clique.
TEST(Dissection, OrdersCliquesThatAreCoupledAtRandom) {
  std::mt19937 random(5);
  const auto are_adjacent = [&](auto one, auto other) {
    return one / 30 == other / 30 || (one % 30 < 12 && other % 30 < 12 && random() % 20 == 0);
  };
  EXPECT_LT(relative_operations_on_accelerator(graph_where(1500, are_adjacent)), 1.1);
}

TEST(Dissection, OrdersEachComponentOnItsOwn) {
  Edges edges(4000);
  edges.add(lattice(40, 30, 1));
  edges.add(lattice(10, 10, 10), 1300);
  for (LocalIndex first = 2400; first < 3900; first += 50) edges.add(lattice(3, 4, 4), first);
  EXPECT_LT(relative_operations(shuffled(edges.graph())), 0.8);
}

TEST(Dissection, PutsADenseRowLast) {
  constexpr LocalIndex hub = 17;
  Edges edges(2500);
  edges.add(lattice(50, 50, 1));
  for (LocalIndex vertex = 0; vertex < edges.size(); vertex += 2) edges.join(hub, vertex);
  EXPECT_EQ(checked_order(edges.graph()).back(), hub);
}

TEST(Dissection, KeepsPartnersTogether) {
  const host::Pattern graph = shuffled(lattice(30, 30, 1), 2);
  host::Order partners = host::natural_order(graph.view().rows());
  host::for_each_entry(graph.view(), [&](LocalIndex row, LocalIndex column, Index) {
    if (row % 3 == 0 && partners[row] == row && partners[column] == column)
      std::swap(partners[row], partners[column]);
  });
  const std::vector<LocalIndex> steps = host::steps_of(checked_order(graph, partners), graph.view().rows());
  for (std::size_t row = 0; row < steps.size(); ++row)
    ASSERT_LE(std::abs(steps[row] - steps[partners[row]]), 1);
}

}  // namespace
}  // namespace dissection_test
}  // namespace resolvent::testing
