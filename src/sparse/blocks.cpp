#include "sparse/blocks.hpp"

#include <algorithm>

#include "core/launch.hpp"
#include "sparse/split/split_kernels.hpp"

namespace resolvent::detail {

std::vector<Index> ascending_union(std::span<const Index> first, std::span<const Index> second) {
  std::vector<Index> all(first.begin(), first.end());
  all.insert(all.end(), second.begin(), second.end());
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
  return all;
}

template <class T>
SharedStorage<T> off_rank_on(const std::vector<Index>& ghosts, const Blocks<T>& a) {
  if (std::ranges::equal(ghosts, a.ghosts())) return a.off_rank;
  require_shape(0, std::ssize(ghosts));
  std::vector<LocalIndex> numbers;
  for (const Index ghost : a.ghosts())
    numbers.push_back(static_cast<LocalIndex>(std::ranges::lower_bound(ghosts, ghost) - ghosts.begin()));
  const Pattern& pattern = a.off_rank->pattern();
  Array<LocalIndex> columns(a.off_rank->context(), pattern.entries);
  generate(a.backend(), pattern.entries, columns.device_overwrite().data(),
           PickEntries<LocalIndex, LocalIndex>{uploaded(a.backend(), numbers).data(), pattern.columns});
  return std::make_shared<SparseStorage<T>>(std::ssize(ghosts), shared(a.off_rank->row_offsets()),
                                            std::move(columns), shared(a.off_rank->values()));
}

#define RV_INSTANTIATE(T) template SharedStorage<T> off_rank_on(const std::vector<Index>&, const Blocks<T>&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
