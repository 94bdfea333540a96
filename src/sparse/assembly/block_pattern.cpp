#include "sparse/assembly/block_pattern.hpp"

#include <fmt/core.h>

#include <numeric>

#include "sparse/pattern/patterns.hpp"

namespace resolvent::detail {

BlockPattern::BlockPattern(const RowLayout& rows, const RowLayout& cols, const AssemblyOptions& options)
    : context_(rows.context().local()), rows_(rows.rows()), cols_(cols.rows()), options_(options) {
  require_same_context("assembly", rows.context(), cols.context());
  require_shape(rows.local_rows(), cols.local_rows());
  const Index size = options.block_size;
  if (size < 1 || size > std::numeric_limits<LocalIndex>::max() || rows_ % size != 0 || cols_ % size != 0) {
    throw InputError(fmt::format("a {} × {} matrix cannot be made of blocks of size {}", rows_, cols_, size));
  }
  for (int rank = 1; rank < rows.context().ranks(); ++rank) {
    if (const Index first = rows.first_row_of(rank); first % size != 0)
      throw InputError(
          fmt::format("the rows of rank {} begin at {}, within a block of size {}", rank, first, size));
  }
  if (options.entries_per_row < 0) {
    throw InputError(fmt::format("entries_per_row is {}, but must not be negative", options.entries_per_row));
  }
  options_.entries_per_row = std::min(options.entries_per_row, cols_);
  first_block_row_ = rows.first_row() / size;
  block_rows_.resize(rows.local_rows() / size);
}

void BlockPattern::split(IndexSpan given, bool in_blocks, const char* what, Index limit,
                         std::vector<Split>& into) const {
  if (given.size() < 0 || (given.size() > 0 && given.data() == nullptr)) {
    throw InputError(fmt::format("the list of {}s is a null pointer, or has a negative length", what));
  }
  const Index size = options_.block_size;
  if (in_blocks) limit /= size;
  into.clear();
  for (Index i = 0; i < given.size(); ++i) {
    const Index index = Indices{given.data(), given.width()}[i];
    if (index >= limit || (index < 0 && !options_.skip_negative_indices)) {
      throw InputError(fmt::format("there is no {0}{1} {2}: the matrix has {3} {0}{1}s, counted from 0",
                                   in_blocks ? "block " : "", what, index, limit));
    }
    if (in_blocks || size == 1) {
      for (Index within = 0; within < size; ++within) into.push_back({index, within});
    } else {
      into.push_back({index < 0 ? skipped : index / size, index % size});
    }
  }
}

Index BlockPattern::number_of_block(Split row, Split col) {
  std::vector<Block>& blocks = block_rows_[row.block - first_block_row_];
  const Index position = std::ranges::lower_bound(blocks, col.block, {}, &Block::col) - blocks.begin();
  if (position < std::ssize(blocks) && blocks[position].col == col.block) return blocks[position].number;
  const Index size = options_.block_size;
  if (frozen) {
    throw InputError(fmt::format("the entry ({}, {}) is not in the frozen pattern",
                                 row.block * size + row.within, col.block * size + col.within));
  }
  blocks.reserve(ceil_div(options_.entries_per_row, size));
  blocks.insert(blocks.begin() + position, {col.block, blocks_});
  arrays_.reset();
  return blocks_++;
}

RV_HOT const std::vector<Index>& BlockPattern::places(IndexSpan rows, IndexSpan cols, bool in_blocks,
                                                      Index values) {
  split(rows, in_blocks, "row", rows_, selected_rows_);
  split(cols, in_blocks, "column", cols_, selected_cols_);
  require_size("assembly", "the number of values", values,
               std::ssize(selected_rows_) * std::ssize(selected_cols_));
  places_.resize(values);

  const Index size = options_.block_size;
  auto place = places_.begin();
  for (const Split row : selected_rows_) {
    if (row.block >= 0 &&
        (row.block < first_block_row_ || row.block - first_block_row_ >= std::ssize(block_rows_))) {
      for (const Split col : selected_cols_) *place++ = col.block < 0 ? skipped : elsewhere;
      continue;
    }
    Block last{skipped, 0};
    for (const Split col : selected_cols_) {
      const bool is_skipped = row.block < 0 || col.block < 0;
      if (!is_skipped && col.block != last.col) last = {col.block, number_of_block(row, col)};
      *place++ = is_skipped ? skipped : (last.number * size + row.within) * size + col.within;
    }
  }
  return places_;
}

std::pair<Index, Index> BlockPattern::position_of(Index value) const {
  const Split row = selected_rows_[value / std::ssize(selected_cols_)];
  const Split col = selected_cols_[value % std::ssize(selected_cols_)];
  return {row.block * options_.block_size + row.within, col.block * options_.block_size + col.within};
}

const BlockPattern::Arrays& BlockPattern::arrays() {
  if (arrays_) return *arrays_;
  Arrays made{{context_, rows_ + 1}, {context_, entries()}};
  {
    const auto offsets = made.offsets.host_modify();
    const auto columns = made.columns.host_overwrite();
    LocalIndex* next = columns.data();
    for_each_entry([&](Index row, Index col, Index /*place*/) {
      ++offsets[row + 1];
      *next++ = static_cast<LocalIndex>(col);
    });
    std::inclusive_scan(offsets.begin(), offsets.end(), offsets.begin());
  }
  return arrays_.emplace(std::move(made));
}

bool BlockPattern::is_current(const Array<LocalIndex>& columns) const {
  return arrays_ && window_of(arrays_->columns) == window_of(columns);
}

void BlockPattern::refuse_update() {
  throw InputError("update: this assembler did not make the matrix, or its pattern has grown since");
}

}  // namespace resolvent::detail
