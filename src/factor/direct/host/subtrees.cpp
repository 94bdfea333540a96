#include "factor/direct/host/subtrees.hpp"

#include "ordering/graph.hpp"

namespace resolvent::detail::host {
namespace {

/// Gives each subtree to the thread with the least work so far, the heaviest first. Returns the greatest
/// load.
double assign_subtrees(std::vector<std::pair<double, LocalIndex>> subtrees, int threads,
                       std::vector<int>& owners) {
  std::ranges::sort(subtrees, std::greater());
  std::vector<double> loads(threads);
  for (const auto& [work, root] : subtrees) {
    const auto least = std::ranges::min_element(loads);
    *least += work;
    owners[root] = static_cast<int>(least - loads.begin());
  }
  return std::ranges::max(loads);
}

/// Splits the heaviest subtree until the threads' shares are even (Geist and Ng, 1989).
template <class WorkOf>
TreePartition partition_by_work(const AssemblyTree& tree, const ByFront<LocalIndex>& children, int threads,
                                WorkOf work_of) {
  constexpr double worth_threads = 2e5;
  constexpr double imbalance = 1.04;
  constexpr int at_top = -1;
  const Index fronts = std::ssize(tree.fronts);
  std::vector<double> work(fronts);
  std::vector<std::pair<double, LocalIndex>> subtrees;
  double total = 0;
  for (LocalIndex front = 0; front < fronts; ++front) {
    const FrontShape& shape = tree.fronts[front];
    work[front] += work_of(front);
    (shape.parent == no_parent ? total : work[shape.parent]) += work[front];
    if (shape.parent == no_parent) subtrees.emplace_back(work[front], front);
  }

  std::vector<int> owners(fronts, at_top);
  std::ranges::make_heap(subtrees);
  for (std::size_t tried_at = 0; threads > 1 && !subtrees.empty() && total > worth_threads;) {
    const auto [heaviest, root] = subtrees.front();
    // Trying takes a sort, so among many subtrees it waits until their number has grown by a share.
    const bool is_due = subtrees.size() > tried_at + tried_at / 16;
    if (is_due && heaviest * threads <= imbalance * total) {
      tried_at = subtrees.size();
      if (assign_subtrees(subtrees, threads, owners) * threads <= imbalance * total) break;
      for (const auto& subtree : subtrees) owners[subtree.second] = at_top;
    }
    if (heaviest * threads <= (imbalance - 1) * total) {
      assign_subtrees(subtrees, threads, owners);
      break;
    }
    std::ranges::pop_heap(subtrees);
    subtrees.pop_back();
    total -= heaviest;
    for (const LocalIndex child : children[root]) {
      subtrees.emplace_back(work[child], child);
      std::ranges::push_heap(subtrees);
      total += work[child];
    }
  }

  for (Index front = fronts - 1; front >= 0; --front) {
    const LocalIndex parent = tree.fronts[front].parent;
    if (parent != no_parent && owners[parent] != at_top) owners[front] = owners[parent];
  }
  TreePartition partition;
  for (LocalIndex front = 0; front < fronts; ++front) {
    if (owners[front] >= std::ssize(partition.subtrees)) partition.subtrees.resize(owners[front] + 1);
    (owners[front] == at_top ? partition.top : partition.subtrees[owners[front]]).push_back(front);
  }
  return partition;
}

/// One thread's share of list_borders().
class BorderLister {
 public:
  BorderLister(PatternView graph, AssemblyTree& tree, const ByFront<LocalIndex>& children)
      : graph_(graph), tree_(tree), children_(children) {}

  void list(const std::vector<LocalIndex>& fronts, const FactorWatch& watch) {
    for (const LocalIndex front : fronts) {
      watch.check_at(front);
      list_border(front);
      place_children(front);
    }
  }

 private:
  void list_border(LocalIndex front) {
    const FrontShape& shape = tree_.fronts[front];
    const LocalIndex end_of_pivots = shape.first_pivot + shape.pivots;
    const std::span border = tree_.of_front(tree_.borders, front);
    auto next = border.begin();
    const auto include = [&](LocalIndex step) {
      if (step >= end_of_pivots && std::exchange(last_fronts_[step], front) != front) *next++ = step;
    };
    for (const LocalIndex child : children_[front])
      std::ranges::for_each(tree_.of_front(tree_.borders, child), include);
    const LocalIndex* steps = tree_.steps.data();
    for (LocalIndex step = shape.first_pivot; step < end_of_pivots && next != border.end(); ++step) {
      for (const LocalIndex neighbour : columns_of(graph_, tree_.order.data()[step]))
        include(steps[neighbour]);
    }
    std::ranges::sort(border);
  }

  void place_children(LocalIndex front) {
    const FrontShape& shape = tree_.fronts[front];
    if (children_[front].empty()) return;
    std::iota(places_.begin() + shape.first_pivot, places_.begin() + shape.first_pivot + shape.pivots, 0);
    LocalIndex place = shape.pivots;
    for (const LocalIndex step : tree_.of_front(tree_.borders, front)) places_[step] = place++;
    for (const LocalIndex child : children_[front])
      std::ranges::transform(tree_.of_front(tree_.borders, child),
                             tree_.of_front(tree_.places_in_parent, child).begin(),
                             [&](LocalIndex step) { return places_[step]; });
  }

  PatternView graph_;
  AssemblyTree& tree_;
  const ByFront<LocalIndex>& children_;
  /// The last front whose border each step was found in.
  std::vector<LocalIndex> last_fronts_ = std::vector<LocalIndex>(graph_.rows(), -1);
  std::vector<LocalIndex> places_ = std::vector<LocalIndex>(graph_.rows());
};

}  // namespace

void list_borders(PatternView graph, AssemblyTree& tree, Threads threads, const FactorWatch& watch) {
  constexpr double cost_of_an_index = 5;  // In the unit of FrontCosts.
  const ByFront<LocalIndex> children = children_of(tree.fronts);
  const double row_length = static_cast<double>(graph.columns.size()) / static_cast<double>(graph.rows());
  const TreePartition partition =
      partition_by_work(tree, children, symbolic_shares(graph, threads), [&](LocalIndex front) {
        return cost_of_an_index * (tree.fronts[front].border + row_length * tree.fronts[front].pivots);
      });
  watch.share(threads, std::ssize(partition.subtrees), [&](Index share, int) {
    BorderLister(graph, tree, children).list(partition.subtrees[share], watch);
  });
  BorderLister(graph, tree, children).list(partition.top, watch);
}

TreePartition partition_tree(const AssemblyTree& tree, const ByFront<LocalIndex>& children, int threads) {
  TreePartition partition = partition_by_work(tree, children, threads, [&](LocalIndex front) {
    const FrontShape& shape = tree.fronts[front];
    return costs_on_a_core.multiplication * shape.multiplications() +
           costs_on_a_core.stored_entry * shape.entries() + costs_on_a_core.passing_on(shape.border);
  });
  // A solve keeps a sum for each thread and each unknown of the top, which for a tree that is mostly a chain
  // would outweigh the factors.
  double sums = 0;
  for (const LocalIndex front : partition.top) sums += 1.0 * threads * tree.fronts[front].pivots;
  double entries = 0;
  for (const FrontShape& front : tree.fronts) entries += front.entries();
  if (sums > entries / 2) return {{}, natural_order(std::ssize(tree.fronts))};
  return partition;
}

}  // namespace resolvent::detail::host
