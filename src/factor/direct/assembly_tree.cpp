#include "factor/direct/assembly_tree.hpp"

#include "ordering/graph.hpp"

namespace resolvent::detail::host {
namespace {

constexpr FrontCosts costs_on_a_core{
    .multiplication = 0.06, .stored_entry = 3, .front = 300, .border_row = 8, .border_entry = 0.75};

/// A child continues a chain if its subtree has this share of the pivots in its parent's.
constexpr double chain_from = 0.75;
/// However much a level costs, saving it adds no more zeros than this to each column.
constexpr double chain_zeros_per_pivot = 32;

ByFront<LocalIndex> children_of(const std::vector<FrontShape>& fronts) {
  return list_by_front<LocalIndex>(std::ssize(fronts), [&](auto emit) {
    for (LocalIndex front = 0; front < std::ssize(fronts); ++front) {
      if (fronts[front].parent != no_parent) emit(fronts[front].parent, front);
    }
  });
}

std::vector<LocalIndex> fronts_by_step(const std::vector<FrontShape>& fronts, Index steps) {
  std::vector<LocalIndex> owners(steps);
  for (LocalIndex front = 0; front < std::ssize(fronts); ++front)
    std::fill_n(owners.begin() + fronts[front].first_pivot, fronts[front].pivots, front);
  return owners;
}

/// The runs of columns in which each has the pattern of the one before, less that one's diagonal.
std::vector<FrontShape> exact_supernodes(const EliminationTree& tree) {
  std::vector<FrontShape> fronts;
  for (LocalIndex step = 0; step < std::ssize(tree.order); ++step) {
    const bool goes_on =
        step > 0 && tree.parents[step - 1] == step && tree.counts[step - 1] == tree.counts[step] + 1;
    if (!goes_on) fronts.push_back({step});
    fronts.back() = {fronts.back().first_pivot, fronts.back().pivots + 1, tree.counts[step] - 1,
                     tree.parents[step]};
  }
  const std::vector<LocalIndex> owners = fronts_by_step(fronts, std::ssize(tree.order));
  for (FrontShape& front : fronts) {
    if (front.parent != no_parent) front.parent = owners[front.parent];
  }
  return fronts;
}

std::vector<LocalIndex> pivots_in_subtrees(const std::vector<FrontShape>& fronts) {
  std::vector<LocalIndex> pivots(fronts.size());
  for (std::size_t front = 0; front < fronts.size(); ++front) {
    pivots[front] += fronts[front].pivots;
    if (fronts[front].parent != no_parent) pivots[fronts[front].parent] += pivots[front];
  }
  return pivots;
}

/// Gives the pivots of some children to their parents, and returns which fronts that has emptied.
std::vector<bool> absorb_children(std::vector<FrontShape>& fronts, const FrontCosts& costs) {
  if (fronts.empty()) return {};
  const double steps = fronts.back().first_pivot + fronts.back().pivots;
  const std::vector<LocalIndex> below = pivots_in_subtrees(fronts);
  ByFront<LocalIndex> children = children_of(fronts);
  std::vector<double> zeros(fronts.size());
  std::vector<bool> is_merged(fronts.size());
  for (LocalIndex front = 0; front < std::ssize(fronts); ++front) {
    FrontShape& parent = fronts[front];
    std::ranges::sort(children[front], {},
                      [&](LocalIndex child) { return std::pair(-fronts[child].border, child); });
    for (const LocalIndex child : children[front]) {
      const FrontShape& own = fronts[child];
      const double all_zeros =
          zeros[front] + zeros[child] + own.pivots * static_cast<double>(parent.size() - own.border);
      const double cost_of_a_zero =
          costs.stored_entry + costs.multiplication * static_cast<double>(parent.size());
      double saving = costs.passing_on(own.border);
      // A link of a chain bears its subtree's share of the cost of a level.
      if (below[child] >= chain_from * below[front])
        saving += std::min(costs.level * below[child] / steps,
                           cost_of_a_zero * chain_zeros_per_pivot * (parent.pivots + own.pivots));
      if (all_zeros * cost_of_a_zero > saving) continue;
      is_merged[child] = true;
      zeros[front] = all_zeros;
      parent.pivots += own.pivots;
    }
  }
  return is_merged;
}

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

}  // namespace

double Supernodes::entries() const {
  double sum = 0;
  for (const FrontShape& front : fronts) sum += front.entries();
  return sum;
}

double Supernodes::multiplications() const {
  double sum = 0;
  for (const FrontShape& front : fronts) sum += front.multiplications();
  return sum;
}

std::vector<LocalIndex> amalgamate(std::vector<FrontShape>& fronts, const FrontCosts& costs) {
  const std::vector<bool> is_merged = absorb_children(fronts, costs);
  std::vector<LocalIndex> numbers(fronts.size());
  auto number = static_cast<LocalIndex>(std::count(is_merged.begin(), is_merged.end(), false));
  for (Index own = std::ssize(fronts) - 1; own >= 0; --own)
    numbers[own] = is_merged[own] ? numbers[fronts[own].parent] : --number;

  for (LocalIndex own = 0, step = 0; own < std::ssize(fronts); ++own) {
    if (is_merged[own]) continue;
    const FrontShape grown = fronts[own];
    fronts[number++] = {step, grown.pivots, grown.border,
                        grown.parent == no_parent ? no_parent : numbers[grown.parent]};
    step += grown.pivots;
  }
  fronts.resize(number);
  return numbers;
}

Supernodes find_supernodes(const EliminationTree& tree) {
  const std::vector<FrontShape> exact = exact_supernodes(tree);
  Supernodes found{Order(tree.order.size()), exact};
  const std::vector<LocalIndex> numbers = amalgamate(found.fronts, costs_on_a_core);
  std::vector<LocalIndex> next_steps(found.fronts.size());
  std::ranges::transform(found.fronts, next_steps.begin(), &FrontShape::first_pivot);
  for (std::size_t own = 0; own < exact.size(); ++own) {
    LocalIndex& step = next_steps[numbers[own]];
    std::copy_n(tree.order.begin() + exact[own].first_pivot, exact[own].pivots, found.order.begin() + step);
    step += exact[own].pivots;
  }
  return found;
}

AssemblyTree::AssemblyTree(PatternView matrix, Supernodes supernodes, bool is_symmetric,
                           const FactorWatch& watch)
    : Supernodes(std::move(supernodes)), children(children_of(fronts)) {
  const std::vector<LocalIndex> steps = steps_of(order, matrix.rows());
  const std::vector<LocalIndex> owners = fronts_by_step(fronts, matrix.rows());
  entries_of_matrix = list_by_front<FrontEntry>(std::ssize(fronts), [&](auto emit) {
    for_each_entry(matrix, [&](LocalIndex row, LocalIndex column, Index k) {
      watch.check_at(k);
      if (is_symmetric && steps[row] < steps[column]) return;
      emit(owners[std::min(steps[row], steps[column])], {k, steps[row], steps[column]});
    });
  });

  borders.offsets = {0};
  for (const FrontShape& front : fronts) borders.offsets.push_back(borders.offsets.back() + front.border);
  borders.items.resize(borders.offsets.back());
  places_in_parent = borders;
  std::vector<LocalIndex> last_fronts(matrix.rows(), -1);
  std::vector<LocalIndex> places(matrix.rows());
  for (LocalIndex front = 0; front < std::ssize(fronts); ++front) {
    watch.check_at(front);
    list_border(front, last_fronts);
    place_in_front(front, places);
  }
}

/// `last_fronts` holds the last front whose border each step was found in.
void AssemblyTree::list_border(LocalIndex front, std::vector<LocalIndex>& last_fronts) {
  const LocalIndex end_of_pivots = fronts[front].first_pivot + fronts[front].pivots;
  auto next = borders[front].begin();
  const auto include = [&](LocalIndex step) {
    if (step >= end_of_pivots && std::exchange(last_fronts[step], front) != front) *next++ = step;
  };
  for (const LocalIndex child : children[front]) std::ranges::for_each(borders[child], include);
  for (const FrontEntry& entry : entries_of_matrix[front]) include(std::max(entry.row, entry.column));
  std::ranges::sort(borders[front]);
}

/// Turns the steps of all that is added to the front into places in it.
void AssemblyTree::place_in_front(LocalIndex front, std::vector<LocalIndex>& places) {
  const FrontShape& shape = fronts[front];
  std::iota(places.begin() + shape.first_pivot, places.begin() + shape.first_pivot + shape.pivots, 0);
  for (LocalIndex i = 0; i < shape.border; ++i) places[borders[front][i]] = shape.pivots + i;
  for (FrontEntry& entry : entries_of_matrix[front])
    entry = {entry.position, places[entry.row], places[entry.column]};
  for (const LocalIndex child : children[front])
    std::ranges::transform(borders[child], places_in_parent[child].begin(),
                           [&](LocalIndex step) { return places[step]; });
}

/// Splits the heaviest subtree until the threads' shares are even (Geist and Ng, 1989).
TreePartition partition_tree(const AssemblyTree& tree, int threads) {
  constexpr double worth_threads = 2e5;
  constexpr double imbalance = 1.04;
  constexpr int at_top = -1;
  const Index fronts = std::ssize(tree.fronts);
  std::vector<double> work(fronts);
  std::vector<std::pair<double, LocalIndex>> subtrees;
  double total = 0;
  for (LocalIndex front = 0; front < fronts; ++front) {
    const FrontShape& shape = tree.fronts[front];
    work[front] += costs_on_a_core.multiplication * shape.multiplications() +
                   costs_on_a_core.stored_entry * shape.entries() + costs_on_a_core.passing_on(shape.border);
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
    for (const LocalIndex child : tree.children[root]) {
      subtrees.emplace_back(work[child], child);
      std::ranges::push_heap(subtrees);
      total += work[child];
    }
  }

  for (Index front = fronts - 1; front >= 0; --front) {
    const LocalIndex parent = tree.fronts[front].parent;
    if (parent != no_parent && owners[parent] != at_top) owners[front] = owners[parent];
  }
  // A solve keeps a sum for each thread and each unknown of the top, which for a tree that is mostly a chain
  // would outweigh the factors.
  double sums = 0;
  for (Index front = 0; front < fronts; ++front)
    sums += owners[front] == at_top ? 1.0 * threads * tree.fronts[front].pivots : 0;
  if (sums > tree.entries() / 2) std::ranges::fill(owners, at_top);

  TreePartition partition;
  for (LocalIndex front = 0; front < fronts; ++front) {
    if (owners[front] >= std::ssize(partition.subtrees)) partition.subtrees.resize(owners[front] + 1);
    (owners[front] == at_top ? partition.top : partition.subtrees[owners[front]]).push_back(front);
  }
  return partition;
}

}  // namespace resolvent::detail::host
