#pragma once

#include <optional>
#include <vector>

#include "resolvent/sparse_assembly.hpp"

namespace resolvent::detail {

/// The growing pattern of a SparseAssembler, on the host. Blocks are numbered as they arrive, and each one's
/// values lie together, row by row: so a value's place never changes.
class BlockPattern {
 public:
  /// It holds this rank's rows, with global columns.
  BlockPattern(const RowLayout& rows, const RowLayout& cols, const AssemblyOptions& options);

  const AssemblyOptions& options() const { return options_; }
  Index own_rows() const { return std::ssize(block_rows_) * options_.block_size; }
  Index cols() const { return cols_; }
  Index entries() const { return blocks_ * options_.block_size * options_.block_size; }
  bool frozen = false;

  /// Where each of a dense array's values goes, row by row; or `skipped`, or `elsewhere` in another rank's
  /// row. It first checks the indices and the number of values, and then takes in the new entries, unless it
  /// is frozen.
  const std::vector<Index>& places(IndexSpan rows, IndexSpan cols, bool in_blocks, Index values);
  static constexpr Index skipped = -1;
  static constexpr Index elsewhere = -2;
  /// The row and the column of a value in the last call of places().
  std::pair<Index, Index> position_of(Index value) const;

  /// `visit(own row, col, place)`, in CSR order.
  template <class Visit>
  void for_each_entry(Visit visit) const {
    const Index size = options_.block_size;
    for (Index row = 0; row < own_rows(); ++row) {
      for (const Block& block : block_rows_[row / size]) {
        const Index first = (block.number * size + row % size) * size;
        for (Index j = 0; j < size; ++j) visit(row, block.col * size + j, first + j);
      }
    }
  }

  struct Arrays {
    Array<Index> offsets;
    Array<LocalIndex> columns;
  };

  /// The CSR arrays, which stay the same until the pattern grows.
  const Arrays& arrays();
  bool is_current(const Array<LocalIndex>& columns) const;
  [[noreturn]] static void refuse_update();

 private:
  struct Block {
    Index col;
    Index number;
  };

  /// An index, as a block and a position in it. A skipped one has a negative block.
  struct Split {
    Index block;
    Index within;
  };

  void split(IndexSpan given, bool in_blocks, const char* what, Index limit, std::vector<Split>& into) const;
  Index number_of_block(Split row, Split col);

  Context context_;
  Index rows_;
  Index cols_;
  AssemblyOptions options_;
  Index first_block_row_ = 0;
  std::vector<std::vector<Block>> block_rows_;  // Each is sorted by column.
  Index blocks_ = 0;
  std::optional<Arrays> arrays_;
  std::vector<Split> selected_rows_;
  std::vector<Split> selected_cols_;
  std::vector<Index> places_;
};

}  // namespace resolvent::detail
