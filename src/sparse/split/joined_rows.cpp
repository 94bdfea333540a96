#include "sparse/split/joined_rows.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "core/launch.hpp"
#include "sparse/pattern/patterns.hpp"
#include "sparse/split/split_kernels.hpp"

namespace resolvent::detail {

namespace {

Ghosts in_whole_nodes(const Ghosts& ghosts, int block) {
  Ghosts whole{ghosts.layout};
  add_ghosts(whole, ghosts.indices, block);
  return whole;
}

template <class Value>
void join_entries(Backend& backend, const Pattern& local, const Pattern& off_rank, const Value* of_local,
                  const Value* of_off_rank, Value* joined) {
  for_each(backend, local.entries,
           PlaceEntries<Value>{entry_rows(backend, local).data(), off_rank.offsets, of_local, joined});
  for_each(backend, off_rank.entries,
           PlaceEntries<Value>{entry_rows(backend, off_rank).data(), local.offsets + 1, of_off_rank, joined});
}

}  // namespace

void add_ghosts(Ghosts& ghosts, std::vector<Index> indices, int block) {
  const std::unordered_set<Index> known(ghosts.indices.begin(), ghosts.indices.end());
  std::erase_if(indices, [&](Index index) { return ghosts.is_own(index) || known.contains(index); });
  for (Index& index : indices) index -= index % block;
  std::ranges::sort(indices);
  indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
  for (const Index first : indices) {
    for (int part = 0; part < block; ++part) ghosts.indices.push_back(first + part);
  }
  require_shape(0, ghosts.own() + ghosts.count());
}

std::vector<LocalIndex> local_indices(const Ghosts& ghosts, const std::vector<Index>& indices) {
  std::unordered_map<Index, Index> places;
  for (Index k = 0; k < ghosts.count(); ++k) places[ghosts.indices[k]] = ghosts.own() + k;
  const Index first = ghosts.layout.first_row();
  std::vector<LocalIndex> numbers;
  numbers.reserve(indices.size());
  for (const Index index : indices)
    numbers.push_back(static_cast<LocalIndex>(ghosts.is_own(index) ? index - first : places.at(index)));
  return numbers;
}

JoinedRows::JoinedRows(const Pattern& local, const Pattern& off_rank, const Ghosts& ghosts, int block)
    : plan(in_whole_nodes(ghosts, block)),
      offsets(plan.backend(), local.rows + 1),
      columns(plan.backend(), local.entries + off_rank.entries),
      pattern{local.rows, local.cols + plan.ghosts().count(), columns.size(), offsets.data(),
              columns.data()} {
  Backend& backend = plan.backend();
  generate(backend, offsets.size(), offsets.data(), AddOffsets{local.offsets, off_rank.offsets});
  const Buffer<LocalIndex> numbers = uploaded(backend, local_indices(plan.ghosts(), ghosts.indices));
  const Buffer<LocalIndex> renumbered(backend, off_rank.entries);
  generate(backend, off_rank.entries, renumbered.data(),
           PickEntries<LocalIndex, LocalIndex>{numbers.data(), off_rank.columns});
  join_entries(backend, local, off_rank, local.columns, renumbered.data(), columns.data());
}

template <class V>
Buffer<V> JoinedRows::values(const Csr<V>& local, const Csr<V>& off_rank) const {
  Buffer<V> joined(plan.backend(), pattern.entries);
  join_entries(plan.backend(), local, off_rank, local.values, off_rank.values, joined.data());
  return joined;
}

#define RV_INSTANTIATE(V) template Buffer<V> JoinedRows::values(const Csr<V>&, const Csr<V>&) const;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
