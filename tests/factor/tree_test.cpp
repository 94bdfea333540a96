// The accelerator's symbolic step, against the host's and against elimination on sets.

#include "factor/direct/analysis/tree/assembly_tree.hpp"

#include <random>
#include <set>

#include "core/internals.hpp"
#include "factor/direct/analysis/tree/column_borders.hpp"
#include "factor/direct/analysis/tree/elimination_tree.hpp"
#include "factor/factor_pattern.hpp"
#include "factor/launch.hpp"
#include "ordering/graph.hpp"
#include "support/devices.hpp"

namespace resolvent::detail {
namespace tree_test {

using Edges = std::vector<std::pair<int, int>>;
using Steps = std::vector<LocalIndex>;
using testing::on_accelerators;

host::Pattern graph_of(int n, const Edges& edges) {
  std::vector<std::set<LocalIndex>> rows(n);
  for (const auto& [one, other] : edges) {
    rows[one].insert(other);
    rows[other].insert(one);
  }
  host::Pattern graph{{0}, {}};
  for (int row = 0; row < n; ++row) {
    rows[row].insert(row);
    graph.columns.insert(graph.columns.end(), rows[row].begin(), rows[row].end());
    graph.offsets.push_back(std::ssize(graph.columns));
  }
  return graph;
}

/// All the unknowns of a point are coupled to each other, and to those of the nearest points.
host::Pattern mesh(int width, int height, int depth, int fields = 1) {
  Edges edges;
  const int points = width * height * depth;
  for (int point = 0; point < points; ++point) {
    const auto couple = [&](int other) {
      for (int k = 0; k < fields * fields; ++k)
        edges.emplace_back(point * fields + k / fields, other * fields + k % fields);
    };
    couple(point);
    if (point % width > 0) couple(point - 1);
    if (point / width % height > 0) couple(point - width);
    if (point >= width * height) couple(point - width * height);
  }
  return graph_of(points * fields, edges);
}

/// The last `hubs` unknowns are also coupled to about half of the others each.
host::Pattern random_graph(int n, int edge_count, int hubs, std::mt19937& random) {
  Edges edges;
  for (int k = 0; k < edge_count; ++k) edges.emplace_back(random() % n, random() % n);
  for (int k = 0; k < hubs * n; ++k) {
    if (random() % 2 == 0) edges.emplace_back(n - 1 - k / n, k % n);
  }
  return graph_of(n, edges);
}

host::Pattern star(int n) {
  Edges edges;
  for (int leaf = 0; leaf < n - 1; ++leaf) edges.emplace_back(leaf, n - 1);
  return graph_of(n, edges);
}

host::Order shuffled(Index n, std::mt19937& random) {
  host::Order order = host::natural_order(n);
  std::ranges::shuffle(order, random);
  return order;
}

/// Geometric nested dissection of a mesh with equal sides.
void dissect(host::Order::iterator first, host::Order::iterator last, int side, int dimensions,
             int axis = 0) {
  if (last - first < 3) return;
  const auto stride = static_cast<int>(std::pow(side, axis));
  const auto coordinate = [&](LocalIndex point) { return point / stride % side; };
  const int middle = (coordinate(*first) + coordinate(last[-1])) / 2;
  const auto second =
      std::stable_partition(first, last, [&](LocalIndex i) { return coordinate(i) < middle; });
  const auto separator =
      std::stable_partition(second, last, [&](LocalIndex i) { return coordinate(i) > middle; });
  dissect(first, second, side, dimensions, (axis + 1) % dimensions);
  dissect(second, separator, side, dimensions, (axis + 1) % dimensions);
}

template <class V>
std::vector<V> on_host(Backend& backend, const Buffer<V>& buffer) {
  return downloaded(backend, buffer.data(), buffer.size());
}

struct Analysed {
  std::vector<host::FrontShape> fronts;
  Steps order;
  Steps steps;
  Steps borders;
  Steps places;

  double entries() const {
    double sum = 0;
    for (const host::FrontShape& front : fronts) sum += front.entries();
    return sum;
  }

  Index height() const {
    std::vector<Index> depths(fronts.size(), 1);
    for (Index front = std::ssize(fronts) - 1; front >= 0; --front) {
      if (fronts[front].parent != host::no_parent) depths[front] += depths[fronts[front].parent];
    }
    return std::ranges::max(depths);
  }

  Steps owners() const {
    Steps of_steps;
    for (LocalIndex front = 0; front < std::ssize(fronts); ++front)
      of_steps.insert(of_steps.end(), fronts[front].pivots, front);
    return of_steps;
  }
};

Analysed analyse(const Context& context, const host::Pattern& graph, const host::Order& order,
                 const std::vector<char>& comes_last = {}, const Steps& partners = {}) {
  Backend& backend = backend_of(context);
  const FactorPattern pattern(backend, graph);
  const AssemblyTree tree(
      backend, pattern.view(),
      find_supernodes(backend, column_tree(backend, pattern.view(), uploaded(backend, order).data()),
                      reinterpret_cast<const bool*>(uploaded(backend, comes_last).data()),
                      uploaded(backend, partners).data()));
  return {tree.fronts, on_host(backend, tree.order), on_host(backend, tree.steps),
          on_host(backend, tree.borders), on_host(backend, tree.places_in_parent)};
}

/// Each border must be just what the front's pivots and children are coupled to, and lie in the parent.
void expect_assembly_tree(const host::Pattern& graph, const Analysed& tree) {
  ASSERT_EQ(tree.steps, host::steps_of(tree.order, graph.view().rows()));
  std::vector<std::set<LocalIndex>> rows(tree.fronts.size());
  Steps borders;
  LocalIndex end = 0;
  for (LocalIndex front = 0; front < std::ssize(tree.fronts); ++front) {
    const host::FrontShape& shape = tree.fronts[front];
    ASSERT_EQ(shape.first_pivot, end);
    ASSERT_GT(shape.pivots, 0);
    ASSERT_TRUE(rows[front].empty() || *rows[front].begin() >= end);
    for (; end < shape.first_pivot + shape.pivots; ++end) {
      for (const LocalIndex neighbour : host::columns_of(graph.view(), tree.order[end])) {
        if (tree.steps[neighbour] >= shape.first_pivot) rows[front].insert(tree.steps[neighbour]);
      }
    }
    const Steps border(rows[front].lower_bound(end), rows[front].end());
    ASSERT_EQ(shape.border, std::ssize(border));
    ASSERT_TRUE(border.empty() ? shape.parent == host::no_parent : shape.parent > front);
    if (!border.empty()) rows[shape.parent].insert(border.begin(), border.end());
    borders.insert(borders.end(), border.begin(), border.end());
  }
  ASSERT_EQ(end, graph.view().rows());
  ASSERT_EQ(tree.borders, borders);

  std::vector<Steps> listed;
  listed.reserve(rows.size());
  for (const auto& own : rows) listed.emplace_back(own.begin(), own.end());
  Steps placed;
  for (const host::FrontShape& shape : tree.fronts) {
    for (int i = 0; i < shape.border; ++i)
      placed.push_back(listed[shape.parent].at(tree.places.at(placed.size())));
  }
  EXPECT_EQ(placed, borders);
}

void expect_columns_of_host(Backend& backend, const host::Pattern& graph, const host::Order& order) {
  const host::EliminationTree expected = host::elimination_tree(graph.view(), order);
  const FactorPattern pattern(backend, graph);
  analysis::EntryList lower =
      analysis::essential_entries(backend, pattern.view(), uploaded(backend, order).data());
  const analysis::Postorder postorder(backend,
                                      analysis::elimination_parents(backend, lower, std::ssize(order)));
  ASSERT_EQ(on_host(backend, postorder.parents), expected.parents);
  analysis::renumber(backend, postorder, lower);
  Steps counts = on_host(backend, analysis::column_borders(backend, postorder.forest(), lower));
  for (LocalIndex& count : counts) ++count;
  EXPECT_EQ(counts, expected.counts);
}

void expect_right(const host::Pattern& graph, const host::Order& order) {
  testing::on_every_device([&](const Context& context) {
    if (!order.empty() && context.device() != Device::cpu)
      expect_columns_of_host(backend_of(context), graph, order);
    expect_assembly_tree(graph, analyse(context, graph, order));
  });
}

TEST(AssemblyTree, AnalysesRegularGraphsInAnyOrder) {
  std::mt19937 random(1);
  for (const host::Pattern& graph :
       {graph_of(0, {}), graph_of(1, {}), graph_of(70, {}), star(2), star(34), star(258), mesh(1024, 1, 1),
        mesh(1025, 1, 1), mesh(23, 19, 1), mesh(5, 4, 6, 3)}) {
    SCOPED_TRACE(graph.view().rows());
    host::Order order = host::natural_order(graph.view().rows());
    expect_right(graph, order);
    std::ranges::reverse(order);
    expect_right(graph, order);
    expect_right(graph, shuffled(graph.view().rows(), random));
  }
}

TEST(AssemblyTree, AnalysesRandomGraphsAndForests) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 60; ++trial) {
    SCOPED_TRACE(trial);
    const int n = 4 + static_cast<int>(random() % 600);
    const host::Pattern graph = random_graph(n, n * (trial % 5) / 3, trial % 4, random);
    expect_right(graph, trial % 3 == 0 ? shuffled(n, random) : host::natural_order(n));
  }
}

TEST(AssemblyTree, StoresFewZerosInALowTreeForADissectedMesh) {
  for (const auto& [side, dimensions, most_entries] : {std::tuple{200, 2, 1.6}, {32, 3, 1.25}}) {
    const host::Pattern graph = mesh(side, side, dimensions == 3 ? side : 1);
    host::Order order = host::natural_order(graph.view().rows());
    dissect(order.begin(), order.end(), side, dimensions);
    const double allowed = most_entries * host::elimination_tree(graph.view(), order).entries();
    on_accelerators([&](const Context& context) {
      const Analysed tree = analyse(context, graph, order);
      expect_assembly_tree(graph, tree);
      EXPECT_LT(tree.entries(), allowed);
      EXPECT_LT(tree.height(), std::log2(order.size()));
      EXPECT_LT(tree.fronts.size(), order.size() / 10);
    });
  }
}

TEST(AssemblyTree, ShortensAChain) {
  constexpr int n = 5000;
  on_accelerators([&](const Context& context) {
    const Analysed tree = analyse(context, mesh(n, 1, 1), host::natural_order(n));
    EXPECT_LT(tree.height(), n / 50);
    EXPECT_LT(tree.entries(), 50 * n);
  });
}

TEST(AssemblyTree, GivesTheHubOfAStarFewChildren) {
  constexpr int n = 20000;
  const host::Pattern graph = star(n);
  on_accelerators([&](const Context& context) {
    const Analysed tree = analyse(context, graph, host::natural_order(n));
    expect_assembly_tree(graph, tree);
    std::vector<int> children(tree.fronts.size());
    for (const host::FrontShape& front : tree.fronts) {
      if (front.parent != host::no_parent) ++children[front.parent];
    }
    EXPECT_LT(std::ranges::max(children), 100);
    EXPECT_LT(tree.height(), 6);
  });
}

TEST(AssemblyTree, KeepsPartnersTogetherAndFlaggedUnknownsLast) {
  constexpr int side = 30;
  constexpr int n = side * side;
  const host::Pattern graph = mesh(side, side, 1);
  std::mt19937 random(3);
  host::Order order;
  Steps partners = host::natural_order(n);
  std::vector<char> comes_last(n);
  for (const LocalIndex pair : shuffled(n / 2, random)) {
    order.insert(order.end(), {2 * pair, 2 * pair + 1});
    if (pair % 3 == 0) {
      comes_last[2 * pair] = 1;
    } else {
      std::swap(partners[2 * pair], partners[2 * pair + 1]);
    }
  }
  testing::on_every_device([&](const Context& context) {
    const Analysed tree = analyse(context, graph, order, comes_last, partners);
    expect_assembly_tree(graph, tree);
    const Steps owners = tree.owners();
    for (int step = 0; step + 1 < n; ++step) {
      const LocalIndex own = tree.order[step];
      const LocalIndex next = tree.order[step + 1];
      const bool goes_on = owners[step] == owners[step + 1];
      EXPECT_TRUE(partners[own] <= own || (goes_on && next == partners[own]));
      EXPECT_TRUE(!goes_on || comes_last[own] <= comes_last[next]);
    }
  });
}

}  // namespace tree_test
}  // namespace resolvent::detail
