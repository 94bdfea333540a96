#include "sparse/split/ghost_rows.hpp"

#include <algorithm>

#include "core/launch.hpp"
#include "sparse/split/split_kernels.hpp"

namespace resolvent::detail {

namespace {

template <class Value>
std::vector<Value> picked(Backend& backend, const Value* values, const std::vector<Index>& positions) {
  const Buffer<Value> chosen(backend, std::ssize(positions));
  generate(backend, chosen.size(), chosen.data(),
           PickEntries<Value, Index>{values, uploaded(backend, positions).data()});
  return downloaded(backend, chosen.data(), chosen.size());
}

/// For each row that a rank wants: the global number of its first entry, its length, and its global columns.
std::vector<std::vector<Index>> describe_rows(const Pattern& b, const Ghosts& columns, const HaloPlan& rows,
                                              Index first_entry) {
  const std::vector<Index> begins = picked(rows.backend(), b.offsets, rows.sent());
  const std::vector<Index> ends = picked(rows.backend(), b.offsets + 1, rows.sent());
  std::vector<Index> positions;
  for (std::size_t item = 0; item < begins.size(); ++item) {
    for (Index k = begins[item]; k < ends[item]; ++k) positions.push_back(k);
  }
  const std::vector<LocalIndex> indices = picked(rows.backend(), b.columns, positions);

  std::vector<std::vector<Index>> lists(rows.ranks().size());
  auto index = indices.begin();
  for (const Leg& leg : rows.route().sends) {
    std::vector<Index>& list = lists[leg.peer];
    for (Index item = leg.first; item < leg.first + leg.count; ++item) {
      list.insert(list.end(), {first_entry + begins[item], ends[item] - begins[item]});
      for (Index k = begins[item]; k < ends[item]; ++k) list.push_back(columns.global(*index++));
    }
  }
  return lists;
}

/// The rows that arrived, in the order of the ghosts.
struct ArrivedRows {
  ArrivedRows(const std::vector<std::vector<Index>>& lists, const HaloPlan& rows) {
    std::vector<const Index*> descriptions(rows.ghosts().count());
    Index item = 0;
    for (const std::vector<Index>& list : lists) {
      for (std::size_t k = 0; k < list.size(); k += 2 + list[k + 1])
        descriptions[rows.place_of(item++)] = &list[k];
    }
    for (const Index* row : descriptions) {
      for (Index k = 0; k < row[1]; ++k) {
        entries.push_back(row[0] + k);
        columns.push_back(row[2 + k]);
      }
      ends.push_back(std::ssize(columns));
    }
  }

  /// Returns the sorted columns.
  std::vector<LocalIndex> sort_by(std::vector<LocalIndex> numbers) {
    std::vector<std::pair<LocalIndex, Index>> pairs(numbers.size());
    for (std::size_t k = 0; k < pairs.size(); ++k) pairs[k] = {numbers[k], entries[k]};
    for (Index begin = 0; const Index end : ends)
      std::sort(pairs.begin() + std::exchange(begin, end), pairs.begin() + end);
    for (std::size_t k = 0; k < pairs.size(); ++k) std::tie(numbers[k], entries[k]) = pairs[k];
    return numbers;
  }

  std::vector<Index> ends;
  std::vector<Index> entries;
  std::vector<Index> columns;
};

template <class Value>
Buffer<Value> appended(Backend& backend, const Value* own, Index count, const std::vector<Value>& more) {
  Buffer<Value> all(backend, count + std::ssize(more));
  backend.copy(all.data(), own, {count * Index{sizeof(Value)}}, Direction::on_device);
  backend.copy(all.data() + count, more.data(), {std::ssize(more) * Index{sizeof(Value)}},
               Direction::to_device);
  return all;
}

}  // namespace

GhostRows::GhostRows(const Pattern& b, Ghosts columns, const HaloPlan& rows, int block)
    : pattern_(b), columns_(std::move(columns)) {
  const Communicator& ranks = rows.ranks();
  if (!ranks.any(rows.ghosts().count() > 0)) return;
  const RowLayout entries = RowLayout::from_local_rows(rows.context(), b.entries);
  ArrivedRows arrived(ranks.all_to_all(describe_rows(b, columns_, rows, entries.first_row())), rows);
  add_ghosts(columns_, arrived.columns, block);
  const std::vector<LocalIndex> sorted = arrived.sort_by(local_indices(columns_, arrived.columns));
  entry_plan_.emplace(Ghosts{entries, std::move(arrived.entries)});
  if (arrived.ends.empty()) return;

  for (Index& end : arrived.ends) end += b.entries;
  offsets_ = appended(rows.backend(), b.offsets, b.rows + 1, arrived.ends);
  indices_ = appended(rows.backend(), b.columns, b.entries, sorted);
  pattern_ = {offsets_.size() - 1, columns_.own() + columns_.count(), indices_.size(), offsets_.data(),
              indices_.data()};
}

}  // namespace resolvent::detail
