#include <cmath>

#include "ordering/graph.hpp"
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
    const Index length = std::ssize(columns_of(graph, row));
    longest = std::max(longest, length);
    thin += length == 2 || length == 3 ? 1 : 0;
  }
  return 4 * thin > graph.rows() || longest * graph.rows() > 20 * std::ssize(graph.columns);
}

/// A level of a breadth-first search is a separator, and the factors take about the cube of its size. On a
/// plane mesh of moderate size that is less than dissecting would take.
bool is_narrow(PatternView graph, const FactorWatch& watch) {
  const double widest =
      std::cbrt(operations_worth_dissecting / 4 * static_cast<double>(graph.columns.size()));
  std::vector<bool> is_reached(graph.rows());
  Order level;
  Order next;
  for (LocalIndex start = 0, visits = 0; start < graph.rows(); ++start) {
    if (is_reached[start]) continue;
    is_reached[start] = true;
    for (level.assign(1, start); !level.empty(); level.swap(next)) {
      if (static_cast<double>(level.size()) > widest) return false;
      next.clear();
      for (const LocalIndex vertex : level) {
        watch.check_at(visits++);
        for (const LocalIndex other : columns_of(graph, vertex)) {
          if (!is_reached[other]) next.push_back(other);
          is_reached[other] = true;
        }
      }
    }
  }
  return true;
}

Order order_in_pairs(PatternView graph, Threads threads, std::span<const LocalIndex> partners,
                     const FactorWatch& watch) {
  Order firsts;
  std::vector<LocalIndex> pairs(graph.rows());
  for (LocalIndex own = 0; own < graph.rows(); ++own) {
    if (partners[own] < own) continue;
    pairs[own] = pairs[partners[own]] = static_cast<LocalIndex>(firsts.size());
    firsts.push_back(own);
  }
  Pattern joined{{0}, {}};
  for (const LocalIndex first : firsts) {
    watch.check_at(std::ssize(joined.offsets));
    for (const LocalIndex member : {first, partners[first]}) {
      for (const LocalIndex other : columns_of(graph, member)) joined.columns.push_back(pairs[other]);
    }
    const auto row = joined.columns.begin() + joined.offsets.back();
    std::sort(row, joined.columns.end());
    joined.columns.erase(std::unique(row, joined.columns.end()), joined.columns.end());
    joined.offsets.push_back(std::ssize(joined.columns));
  }
  Order order;
  for (const LocalIndex pair : least_fill_ordering(joined.view(), threads, {}, watch).order) {
    order.push_back(firsts[pair]);
    if (partners[firsts[pair]] != firsts[pair]) order.push_back(partners[firsts[pair]]);
  }
  return order;
}

}  // namespace

EliminationTree least_fill_ordering(PatternView graph, Threads threads, std::span<const LocalIndex> partners,
                                    const FactorWatch& watch) {
  if (!partners.empty())
    return elimination_tree(graph, order_in_pairs(graph, threads, partners, watch), watch);
  const auto dissected = [&] {
    return elimination_tree(graph, nested_dissection(graph, threads, watch), watch);
  };
  const auto by_degree = [&] {
    return elimination_tree(graph, approximate_minimum_degree(graph, watch), watch);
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
