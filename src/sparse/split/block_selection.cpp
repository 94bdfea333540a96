#include "sparse/split/block_selection.hpp"

#include <algorithm>

namespace resolvent::detail {

namespace {

/// Leaves out the columns that have no entry, and returns the old numbers of the rest.
std::vector<Index> drop_empty_columns(MappedPattern& block) {
  const auto columns = block.columns.host_modify();
  std::vector<bool> is_used(block.cols);
  for (const LocalIndex col : columns) is_used[col] = true;
  std::vector<Index> kept;
  std::vector<LocalIndex> numbers(block.cols);
  for (Index col = 0; col < block.cols; ++col) {
    numbers[col] = static_cast<LocalIndex>(kept.size());
    if (is_used[col]) kept.push_back(col);
  }
  for (LocalIndex& col : columns) col = numbers[col];
  block.cols = std::ssize(kept);
  return kept;
}

}  // namespace

BlockSelection select_blocks(const Pattern& pattern, const RowLayout& rows,
                             std::span<const Index> listed_rows, const RowLayout& cols,
                             const std::vector<Index>& targets) {
  const Index first = cols.first_row();
  const Index end = first + cols.local_rows();
  std::vector<Index> own(end - first);
  std::vector<Index> others;
  for (Index col = 0; col < pattern.cols; ++col) {
    if (const Index target = targets[col]; target >= first && target < end) {
      own[target - first] = col;
    } else if (target >= 0) {
      others.push_back(col);
    }
  }
  std::ranges::sort(others, {}, [&](Index col) { return targets[col]; });

  const Context context = rows.context().local();
  const IndexList row_list(context, listed_rows);
  const auto selected = [&](const std::vector<Index>& columns) {
    return merged_selection("a block", context, pattern, row_list, IndexList(context, columns));
  };
  MappedPattern off_rank = selected(others);
  Ghosts ghosts{cols};
  for (const Index col : drop_empty_columns(off_rank)) ghosts.indices.push_back(targets[others[col]]);
  return {rows, std::make_shared<const HaloPlan>(std::move(ghosts)), selected(own), std::move(off_rank)};
}

}  // namespace resolvent::detail
