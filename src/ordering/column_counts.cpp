#include "ordering/column_counts.hpp"

#include "ordering/graph.hpp"

namespace resolvent::detail::host {
namespace {

/// Liu's algorithm. Each step adopts the roots of its earlier neighbours' trees.
std::vector<LocalIndex> parents_by_step(PatternView graph, const Order& order, const FactorWatch& watch) {
  const std::vector<LocalIndex> steps = steps_of(order, graph.rows());
  std::vector<LocalIndex> parents(graph.rows(), no_parent);
  std::vector<LocalIndex> shortcuts(graph.rows(), no_parent);
  for (LocalIndex step = 0; step < graph.rows(); ++step) {
    watch.check_at(step);
    for (const LocalIndex neighbour : columns_of(graph, order[step])) {
      for (LocalIndex at = steps[neighbour]; at != no_parent && at < step;) {
        const LocalIndex above = std::exchange(shortcuts[at], step);
        if (above == no_parent) parents[at] = step;
        at = above;
      }
    }
  }
  return parents;
}

std::vector<LocalIndex> subtree_sizes(const std::vector<LocalIndex>& parents) {
  std::vector<LocalIndex> sizes(parents.size(), 1);
  for (std::size_t node = 0; node < parents.size(); ++node) {
    if (parents[node] != no_parent) sizes[parents[node]] += sizes[node];
  }
  return sizes;
}

/// Each node's place in the postorder that keeps siblings in their order. A parent follows its children.
std::vector<LocalIndex> postorder_places(const std::vector<LocalIndex>& parents) {
  const std::vector<LocalIndex> sizes = subtree_sizes(parents);
  std::vector<LocalIndex> places(parents.size());
  std::vector<LocalIndex> free_ends(parents.size());  // Of the range that is left for a node's children.
  auto free_end_of_roots = static_cast<LocalIndex>(parents.size());
  for (LocalIndex node = free_end_of_roots - 1; node >= 0; --node) {
    LocalIndex& end = parents[node] == no_parent ? free_end_of_roots : free_ends[parents[node]];
    places[node] = free_ends[node] = end - 1;
    end -= sizes[node];
  }
  return places;
}

/// Row i of L is a subtree, and a column's count is the number of those that hold it. So a row adds 1 at each
/// of its leaves, and takes 1 away where two consecutive leaves' paths meet and above its root. The sums over
/// subtrees are then the counts (Gilbert, Ng and Peyton, SIAM J. Matrix Anal. Appl. 15(4), 1994).
std::vector<LocalIndex> count_columns(PatternView graph, const Order& order,
                                      const std::vector<LocalIndex>& parents, const FactorWatch& watch) {
  struct Row {
    LocalIndex last_entry = -1;
    LocalIndex last_leaf = -1;
  };
  const std::vector<LocalIndex> steps = steps_of(order, graph.rows());
  const std::vector<LocalIndex> sizes = subtree_sizes(parents);
  std::vector<LocalIndex> counts(graph.rows());
  std::vector<Row> rows(graph.rows());
  Order links = natural_order(graph.rows());  // They lead to the nearest ancestor that is not finished.
  const auto unfinished_above = [&](LocalIndex at) {
    while (links[at] != at) at = links[at] = links[links[at]];
    return at;
  };
  for (LocalIndex column = 0; column < graph.rows(); ++column) {
    watch.check_at(column);
    if (sizes[column] == 1) ++counts[column];
    for (const LocalIndex neighbour : columns_of(graph, order[column])) {
      if (steps[neighbour] <= column) continue;
      Row& row = rows[neighbour];
      if (std::exchange(row.last_entry, column) > column - sizes[column]) continue;
      ++counts[column];
      if (row.last_leaf >= 0) --counts[unfinished_above(row.last_leaf)];
      row.last_leaf = column;
    }
    if (parents[column] == no_parent) continue;
    counts[parents[column]] += counts[column] - 1;
    links[column] = parents[column];
  }
  return counts;
}

}  // namespace

double EliminationTree::entries() const { return std::accumulate(counts.begin(), counts.end(), 0.0); }

double EliminationTree::squares() const {
  double sum = 0;
  for (const double count : counts) sum += count * count;
  return sum;
}

EliminationTree elimination_tree(PatternView graph, const Order& order, const FactorWatch& watch) {
  const std::vector<LocalIndex> parents = parents_by_step(graph, order, watch);
  const std::vector<LocalIndex> places = postorder_places(parents);
  EliminationTree tree{Order(order.size()), std::vector<LocalIndex>(order.size()), {}};
  for (std::size_t step = 0; step < order.size(); ++step) {
    tree.order[places[step]] = order[step];
    tree.parents[places[step]] = parents[step] == no_parent ? no_parent : places[parents[step]];
  }
  tree.counts = count_columns(graph, tree.order, tree.parents, watch);
  return tree;
}

}  // namespace resolvent::detail::host
