#pragma once

// From a rank's rows with global columns, on the host, to its two blocks. The entries come from a function
// `for_each(visit)`, which calls `visit(local row, global column, place of the value)` for each.

#include <algorithm>
#include <numeric>

#include "sparse/split/split_matrix.hpp"

namespace resolvent::detail {

/// Which block a global column is in, and its number there. Ghosts ascend.
class BlockColumns {
 public:
  explicit BlockColumns(const RowLayout& cols) : first_(cols.first_row()), own_(cols.local_rows()) {}

  template <class ForEach>
  BlockColumns(const RowLayout& cols, const ForEach& for_each_entry) : BlockColumns(cols) {
    for_each_entry([&](Index /*row*/, Index col, Index /*place*/) {
      is_own(col) ? void(++own_entries_) : ghosts_.push_back(col);
    });
    off_rank_entries_ = std::ssize(ghosts_);
    std::ranges::sort(ghosts_);
    ghosts_.erase(std::unique(ghosts_.begin(), ghosts_.end()), ghosts_.end());
    require_shape(0, std::max(own_, std::ssize(ghosts_)));
  }

  bool is_own(Index col) const { return col >= first_ && col - first_ < own_; }
  LocalIndex number(Index col) const {
    return static_cast<LocalIndex>(is_own(col) ? col - first_
                                               : std::ranges::lower_bound(ghosts_, col) - ghosts_.begin());
  }

  const std::vector<Index>& ghosts() const { return ghosts_; }
  Index own_entries() const { return own_entries_; }
  Index off_rank_entries() const { return off_rank_entries_; }

 private:
  Index first_;
  Index own_;
  std::vector<Index> ghosts_;
  Index own_entries_ = 0;
  Index off_rank_entries_ = 0;
};

/// The CSR arrays of both blocks.
struct SplitPattern {
  struct Block {
    Array<Index> offsets;
    Array<LocalIndex> columns;
  };

  RowLayout rows;
  std::shared_ptr<const HaloPlan> plan;
  Block local;
  Block off_rank;
};

/// The entries come row by row, and keep their order. Collective.
template <class ForEach>
SplitPattern split_pattern(const RowLayout& rows, const RowLayout& cols, const ForEach& for_each_entry) {
  require_shape(rows.local_rows(), 0);
  const BlockColumns columns(cols, for_each_entry);
  const auto block = [&](bool is_local, Index entries) {
    const Context context = rows.context().local();
    SplitPattern::Block made{{context, rows.local_rows() + 1}, {context, entries}};
    const auto offsets = made.offsets.host_modify();
    const auto numbers = made.columns.host_overwrite();
    LocalIndex* next = numbers.data();
    for_each_entry([&](Index row, Index col, Index /*place*/) {
      if (columns.is_own(col) != is_local) return;
      ++offsets[row + 1];
      *next++ = columns.number(col);
    });
    std::inclusive_scan(offsets.begin(), offsets.end(), offsets.begin());
    return made;
  };
  return {rows, std::make_shared<const HaloPlan>(Ghosts{cols, columns.ghosts()}),
          block(true, columns.own_entries()), block(false, columns.off_rank_entries())};
}

/// Writes the values of the entries that the blocks' pattern was made from.
template <class T, class ForEach>
void split_values(const RowLayout& cols, const ForEach& for_each_entry, const T* values, Vector<T>& local,
                  Vector<T>& off_rank) {
  const BlockColumns columns(cols);
  const auto own = local.host_overwrite();
  const auto others = off_rank.host_overwrite();
  T* next_own = own.data();
  T* next_other = others.data();
  for_each_entry([&](Index /*row*/, Index col, Index place) {
    *(columns.is_own(col) ? next_own : next_other)++ = values[place];
  });
}

/// A matrix that shares the pattern's arrays. Collective.
template <class T, class ForEach>
SharedSplit<T> split_matrix_on(const SplitPattern& pattern, const ForEach& for_each_entry, const T* values,
                               SparseFormat format = SparseFormat::automatic) {
  const Ghosts& ghosts = pattern.plan->ghosts();
  const auto block = [](const SplitPattern::Block& arrays, Index cols, SparseFormat named) {
    return std::make_shared<SparseStorage<T>>(cols, shared(arrays.offsets), shared(arrays.columns),
                                              Vector<T>(arrays.columns.context(), arrays.columns.size()),
                                              named);
  };
  const SharedStorage<T> local = block(pattern.local, ghosts.own(), format);
  const SharedStorage<T> off_rank = block(pattern.off_rank, ghosts.count(), SparseFormat::automatic);
  split_values(ghosts.layout, for_each_entry, values, local->values(), off_rank->values());
  return std::make_shared<SplitMatrix<T>>(pattern.rows, local, off_rank, pattern.plan);
}

}  // namespace resolvent::detail
