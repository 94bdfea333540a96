#include "factor/direct/front_shapes.hpp"

#include <algorithm>

namespace resolvent::detail::host {
namespace {

/// A child continues a chain if its subtree has this share of the pivots in its parent's.
constexpr double chain_from = 0.75;
/// However much a level costs, saving it adds no more zeros than this to each column.
constexpr double chain_zeros_per_pivot = 32;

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

}  // namespace

ByFront<LocalIndex> children_of(const std::vector<FrontShape>& fronts) {
  return list_by_front<LocalIndex>(std::ssize(fronts), [&](auto emit) {
    for (LocalIndex front = 0; front < std::ssize(fronts); ++front) {
      if (fronts[front].parent != no_parent) emit(fronts[front].parent, front);
    }
  });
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

}  // namespace resolvent::detail::host
