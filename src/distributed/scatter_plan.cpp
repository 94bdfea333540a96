#include "distributed/scatter_plan.hpp"

#include <algorithm>

namespace resolvent::detail {

/// Those whose targets this rank owns. A target's pairs keep the order in which the ranks listed them.
auto ScatterPlan::pairs_by_target(std::span<const Index> sources, const RowLayout& target_rows,
                                  std::span<const Index> targets) -> std::vector<Pair> {
  const Communicator& ranks = ranks_of(target_rows.context());
  std::vector<std::vector<Pair>> lists(ranks.size());
  for (std::size_t k = 0; k < targets.size(); ++k)
    lists[target_rows.owner(targets[k])].push_back({sources[k], targets[k]});
  std::vector<Pair> pairs;
  for (const std::vector<Pair>& list : ranks.all_to_all(std::move(lists)))
    pairs.insert(pairs.end(), list.begin(), list.end());
  std::ranges::stable_sort(pairs, {}, &Pair::target);
  return pairs;
}

/// In ascending order.
Ghosts ScatterPlan::ghosts_among(const RowLayout& source_rows, const std::vector<Pair>& pairs) {
  Ghosts ghosts{source_rows};
  for (const Pair& pair : pairs) {
    if (!ghosts.is_own(pair.source)) ghosts.indices.push_back(pair.source);
  }
  std::ranges::sort(ghosts.indices);
  ghosts.indices.erase(std::unique(ghosts.indices.begin(), ghosts.indices.end()), ghosts.indices.end());
  return ghosts;
}

ScatterPlan::ScatterPlan(const RowLayout& source_rows, std::span<const Index> sources,
                         const RowLayout& target_rows, std::span<const Index> targets)
    : ScatterPlan(source_rows, target_rows, pairs_by_target(sources, target_rows, targets)) {}

ScatterPlan::ScatterPlan(const RowLayout& source_rows, const RowLayout& target_rows,
                         const std::vector<Pair>& pairs)
    : halo_(ghosts_among(source_rows, pairs)),
      target_rows_(target_rows),
      targets_(target_rows.context().local(), 0) {
  const Ghosts& ghosts = halo_.ghosts();
  std::vector<Index> targets;
  std::vector<Index> starts;
  std::vector<Index> sources;
  Index repeat = -1;
  for (const auto& [source, target] : pairs) {
    const Index own_target = target - target_rows.first_row();
    if (targets.empty() || targets.back() != own_target) {
      targets.push_back(own_target);
      starts.push_back(std::ssize(sources));
    } else {
      repeat = target;
    }
    sources.push_back(ghosts.is_own(source)
                          ? source - source_rows.first_row()
                          : ghosts.own() +
                                (std::ranges::lower_bound(ghosts.indices, source) - ghosts.indices.begin()));
  }
  starts.push_back(std::ssize(sources));
  targets_ = Array<Index>(targets_.context(), targets);
  targets_.device_read();
  if (repeat >= 0) starts_ = uploaded(halo_.backend(), starts);
  sources_ = uploaded(halo_.backend(), sources);
  repeat = halo_.ranks().max(repeat);
  if (repeat >= 0) repeated_target_ = repeat;
}

}  // namespace resolvent::detail
