#include "ordering/column_counts.hpp"

#include "ordering/graph.hpp"

namespace resolvent::detail::host {
namespace {

/// Liu's algorithm, in which each step adopts the roots of its earlier neighbours' trees. Each thread runs it
/// on a range of steps. A subtree is then right unless it has a neighbour before its range, and only the
/// steps of such open subtrees are taken again. In an order that reduces fill they are few.
class ParentSearch {
 public:
  ParentSearch(PatternView graph, const Order& order, const FactorWatch& watch)
      : graph_(graph), order_(order), watch_(watch) {}

  std::vector<LocalIndex> find(Threads threads) && {
    const Index size = graph_.rows();
    const int ranges = symbolic_shares(graph_, threads);
    watch_.share(threads, ranges, [&](Index range, int) {
      search_range(static_cast<LocalIndex>(size * range / ranges),
                   static_cast<LocalIndex>(size * (range + 1) / ranges));
    });
    for (LocalIndex step = 0; step < size; ++step) {
      if (is_open_[step] != 0) adopt_roots(step, 0);
    }
    return std::move(parents_);
  }

 private:
  /// Leaves out the neighbours before the first step, and returns whether there are any.
  bool adopt_roots(LocalIndex step, LocalIndex first) {
    watch_.check_at(step);
    bool has_left_out = false;
    for (const LocalIndex neighbour : columns_of(graph_, order_[step])) {
      has_left_out |= steps_[neighbour] < first;
      for (LocalIndex at = steps_[neighbour]; at >= first && at < step;) {
        const LocalIndex above = std::exchange(shortcuts_[at], step);
        if (above == no_parent) parents_[at] = step;
        at = above;
      }
    }
    return has_left_out;
  }

  void search_range(LocalIndex first, LocalIndex end) {
    for (LocalIndex step = first; step < end; ++step) is_open_[step] = adopt_roots(step, first) ? 1 : 0;
    if (first == 0) return;
    for (LocalIndex step = first; step < end; ++step) {
      if (is_open_[step] != 0 && parents_[step] != no_parent) is_open_[parents_[step]] = 1;
    }
    // The open steps give up their children, and the others lead straight to their roots.
    for (LocalIndex step = end - 1; step >= first; --step) {
      LocalIndex& parent = parents_[step];
      if (parent != no_parent && is_open_[parent] != 0) parent = no_parent;
      shortcuts_[step] = parent == no_parent || shortcuts_[parent] == no_parent ? parent : shortcuts_[parent];
    }
  }

  PatternView graph_;
  const Order& order_;
  const FactorWatch& watch_;
  std::vector<LocalIndex> steps_ = steps_of(order_, graph_.rows());
  std::vector<LocalIndex> parents_ = std::vector(graph_.rows(), no_parent);
  std::vector<LocalIndex> shortcuts_ = parents_;
  std::vector<char> is_open_ = std::vector<char>(graph_.rows());
};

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
///
/// The threads count whole subtrees. To the columns above, each is then one leaf of the rows that it has met.
class ColumnCounter {
 public:
  ColumnCounter(PatternView graph, const EliminationTree& tree, const FactorWatch& watch)
      : graph_(graph), order_(tree.order), parents_(tree.parents), watch_(watch) {}

  std::vector<LocalIndex> count(Threads threads) && {
    const int shares = symbolic_shares(graph_, threads);
    if (shares > 1) count_subtrees(threads, shares);
    auto subtree = subtrees_.begin();
    for (LocalIndex column = 0; column < graph_.rows(); ++column) {
      if (subtree != subtrees_.end() && column == first_below(subtree->root)) {
        column = subtree->root;
        for (const LocalIndex step : (subtree++)->rows_above) add_leaf(rows_[step], column);
      } else {
        visit(column, [&](LocalIndex step) -> Row& { return rows_[step]; });
      }
      finish(column);
    }
    return std::move(counts_);
  }

 private:
  struct Row {
    LocalIndex last_entry = -1;
    LocalIndex last_leaf = -1;
  };

  struct Subtree {
    LocalIndex root;
    std::vector<LocalIndex> rows_above;
  };

  LocalIndex first_below(LocalIndex column) const { return column - sizes_[column] + 1; }

  void add_leaf(Row& row, LocalIndex column) {
    if (LocalIndex at = row.last_leaf; at >= 0) {
      while (links_[at] != at) at = links_[at] = links_[links_[at]];
      --counts_[at];
    }
    row = {column, column};
  }

  template <class RowOf>
  void visit(LocalIndex column, RowOf row_of) {
    watch_.check_at(column);
    const LocalIndex first = first_below(column);
    LocalIndex leaves = first == column ? 1 : 0;
    for (const LocalIndex neighbour : columns_of(graph_, order_[column])) {
      if (steps_[neighbour] <= column) continue;
      Row& row = row_of(steps_[neighbour]);
      if (std::exchange(row.last_entry, column) >= first) continue;
      ++leaves;
      add_leaf(row, column);
    }
    counts_[column] += leaves;
  }

  void finish(LocalIndex column) {
    if (parents_[column] == no_parent) return;
    counts_[parents_[column]] += counts_[column] - 1;
    links_[column] = parents_[column];
  }

  /// `above` has the rows above the root, by their depths. It is left as it was found.
  void count_subtree(Subtree& subtree, const std::vector<LocalIndex>& depths, std::vector<Row>& above) {
    const LocalIndex root = subtree.root;
    above.resize(std::max<std::size_t>(above.size(), depths[root]));
    const auto row_of = [&](LocalIndex step) -> Row& {
      if (step <= root) return rows_[step];
      Row& row = above[depths[step]];
      if (row.last_entry < 0) subtree.rows_above.push_back(step);
      return row;
    };
    for (LocalIndex column = first_below(root); column <= root; ++column) {
      visit(column, row_of);
      if (column < root) finish(column);
    }
    for (const LocalIndex step : subtree.rows_above) above[depths[step]] = {};
  }

  void count_subtrees(Threads threads, int shares) {
    constexpr LocalIndex smallest = 32;
    const auto size = static_cast<LocalIndex>(graph_.rows());
    const LocalIndex largest = size / (4 * shares);
    std::vector<LocalIndex> depths(size);
    for (LocalIndex column = size - 1; column >= 0; --column) {
      depths[column] = parents_[column] == no_parent ? 0 : depths[parents_[column]] + 1;
      if (sizes_[column] > largest) continue;
      if (sizes_[column] >= smallest) subtrees_.push_back({column, {}});
      column = first_below(column);
    }
    std::ranges::reverse(subtrees_);
    std::vector<std::vector<Row>> above(threads.count());
    watch_.share(threads, std::ssize(subtrees_),
                 [&](Index task, int thread) { count_subtree(subtrees_[task], depths, above[thread]); });
  }

  PatternView graph_;
  const Order& order_;
  const std::vector<LocalIndex>& parents_;
  const FactorWatch& watch_;
  std::vector<LocalIndex> steps_ = steps_of(order_, graph_.rows());
  std::vector<LocalIndex> sizes_ = subtree_sizes(parents_);
  std::vector<LocalIndex> counts_ = std::vector<LocalIndex>(graph_.rows());
  std::vector<Row> rows_ = std::vector<Row>(graph_.rows());
  Order links_ = natural_order(graph_.rows());  // They lead to the nearest ancestor that is not finished.
  std::vector<Subtree> subtrees_;
};

}  // namespace

double EliminationTree::entries() const { return std::accumulate(counts.begin(), counts.end(), 0.0); }

double EliminationTree::squares() const {
  double sum = 0;
  for (const double count : counts) sum += count * count;
  return sum;
}

std::vector<LocalIndex> subtree_sizes(const std::vector<LocalIndex>& parents) {
  std::vector<LocalIndex> sizes(parents.size(), 1);
  for (std::size_t node = 0; node < parents.size(); ++node) {
    if (parents[node] != no_parent) sizes[parents[node]] += sizes[node];
  }
  return sizes;
}

int symbolic_shares(PatternView pattern, Threads threads) {
  constexpr Index entries_worth_a_thread = 1 << 15;
  constexpr int most = 8;
  return static_cast<int>(std::clamp<Index>(std::ssize(pattern.columns) / entries_worth_a_thread, 1,
                                            std::min(threads.count(), most)));
}

EliminationTree elimination_tree(PatternView graph, const Order& order, Threads threads,
                                 const FactorWatch& watch) {
  const std::vector<LocalIndex> parents = ParentSearch(graph, order, watch).find(threads);
  const std::vector<LocalIndex> places = postorder_places(parents);
  EliminationTree tree{Order(order.size()), std::vector<LocalIndex>(order.size()), {}};
  for (std::size_t step = 0; step < order.size(); ++step) {
    tree.order[places[step]] = order[step];
    tree.parents[places[step]] = parents[step] == no_parent ? no_parent : places[parents[step]];
  }
  tree.counts = ColumnCounter(graph, tree, watch).count(threads);
  return tree;
}

}  // namespace resolvent::detail::host
