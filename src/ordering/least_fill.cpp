#include <cmath>
#include <limits>

#include "ordering/dissection/dissection.hpp"
#include "ordering/dissection/reduced_graph.hpp"
#include "ordering/graph.hpp"
#include "ordering/on_host.hpp"
#include "ordering/orderings.hpp"

namespace resolvent::detail::host {
namespace {

/// Dissecting takes about as long, for each entry of the graph, as so many operations of a factorisation.
constexpr double operations_worth_dissecting = 4000;

/// A network, such as a circuit, has hubs or many vertices of at most two neighbours. A mesh has neither.
bool looks_like_a_network(PatternView graph) {
  Index longest = 0;
  Index thin = 0;
  for (Index row = 0; row < graph.rows(); ++row) {
    const auto own = columns_of(graph, row);
    longest = std::max(longest, std::ssize(own));
    if (own.size() > 3) continue;
    const Index neighbours = std::ssize(own) - std::ranges::count(own, row);
    thin += neighbours == 1 || neighbours == 2 ? 1 : 0;
  }
  return 4 * thin > graph.rows() || longest * graph.rows() > 20 * std::ssize(graph.columns);
}

/// The vertices of a level of a breadth-first search that touch the next level are a separator (George and
/// Liu, 1978), and the factors take about the cube of its size. On a plane mesh of moderate size that is less
/// than dissecting would take.
bool is_narrow(PatternView graph, const FactorWatch& watch) {
  constexpr LocalIndex unreached = std::numeric_limits<LocalIndex>::max();
  const double widest =
      std::cbrt(operations_worth_dissecting / 4 * static_cast<double>(graph.columns.size()));
  std::vector<LocalIndex> depths(graph.rows(), unreached);
  Order level;
  Order next;
  for (LocalIndex start = 0, visits = 0; start < graph.rows(); ++start) {
    if (depths[start] != unreached) continue;
    depths[start] = 0;
    for (level.assign(1, start); !level.empty(); level.swap(next)) {
      next.clear();
      double separator = 0;
      for (const LocalIndex vertex : level) {
        watch.check_at(visits++);
        bool touches_next = false;
        for (const LocalIndex other : columns_of(graph, vertex)) {
          if (depths[other] == unreached) {
            depths[other] = depths[vertex] + 1;
            next.push_back(other);
          }
          touches_next |= depths[other] > depths[vertex];
        }
        separator += touches_next ? 1 : 0;
      }
      if (separator > widest) return false;
    }
  }
  return true;
}

/// A few pairs cost less to join by delaying a pivot than the graph of the pairs does to build.
bool has_many_pairs(std::span<const LocalIndex> partners) {
  constexpr Index unknowns_for_a_pair = 200;
  Index pairs = 0;
  for (LocalIndex own = 0; own < std::ssize(partners); ++own) pairs += partners[own] > own ? 1 : 0;
  return pairs * unknowns_for_a_pair > std::ssize(partners);
}

Order order_in_pairs(Backend& cpu, PatternView graph, std::span<const LocalIndex> partners,
                     const FactorWatch& watch) {
  dissection::ReducedGraph reduced(cpu, pattern_of(graph), partners.data());
  const dissection::GraphView& pairs = reduced.view();
  // Its rows come in any order, and minimum degree breaks ties by a neighbour's place.
  const Pattern joined =
      transposed(view_of({pairs.size, pairs.size, pairs.edges, pairs.offsets, pairs.neighbours}));
  const Order steps = steps_of(least_fill_ordering(cpu, joined.view(), {}, watch).order, pairs.size);
  return downloaded(cpu, std::move(reduced).expand(uploaded(cpu, steps)).data(), graph.rows());
}

}  // namespace

EliminationTree least_fill_ordering(Backend& cpu, PatternView graph, std::span<const LocalIndex> partners,
                                    const FactorWatch& watch) {
  const Threads threads(cpu);
  if (has_many_pairs(partners))
    return elimination_tree(graph, order_in_pairs(cpu, graph, partners, watch), threads, watch);
  const auto dissected = [&] {
    const Buffer<LocalIndex> order = nested_dissection(cpu, pattern_of(graph), nullptr, watch);
    return elimination_tree(graph, downloaded(cpu, order.data(), order.size()), threads, watch);
  };
  const auto by_degree = [&] {
    return elimination_tree(graph, approximate_minimum_degree(graph, watch), threads, watch);
  };
  const auto cheaper = [](EliminationTree one, EliminationTree other) {
    return other.squares() < one.squares() ? std::move(other) : std::move(one);
  };
  if (graph.rows() > few_rows && !looks_like_a_network(graph) && !is_narrow(graph, watch)) {
    EliminationTree tree = dissected();
    // A random graph has neither hubs nor small separators.
    if (8 * Index{std::ranges::max(tree.counts)} < graph.rows()) return tree;
    return cheaper(std::move(tree), by_degree());
  }
  EliminationTree tree = by_degree();
  if (tree.squares() <= operations_worth_dissecting * static_cast<double>(graph.columns.size())) return tree;
  return cheaper(std::move(tree), dissected());
}

}  // namespace resolvent::detail::host
