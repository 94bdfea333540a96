#pragma once

#include "sparse/assembly/block_pattern.hpp"
#include "sparse/split/split_pattern.hpp"

namespace resolvent::detail {

/// What a SparseAssembler needs on several ranks, beside the pattern and the values of its own rows: the
/// entries that wait for their owners, and the blocks' arrays.
template <class T>
class SplitAssembly {
 public:
  SplitAssembly(const RowLayout& rows, const RowLayout& cols)
      : rows_(rows), cols_(cols), waiting_(rows.context().ranks()) {}

  void keep_for_owner(Index row, Index col, T value, bool adds) {
    waiting_[rows_.owner(row)].push_back({row, col, value, adds});
  }
  void drop_waiting();

  // These are collective, and first deliver what waits.

  SharedSplit<T> assemble(BlockPattern& pattern, std::vector<T>& values);
  void update(BlockPattern& pattern, std::vector<T>& values, const SparseMatrix<T>& matrix);

 private:
  struct Entry {
    Index row;
    Index col;
    T value;
    bool adds;
  };

  void deliver(BlockPattern& pattern, std::vector<T>& values);
  bool has_arrays_for(const BlockPattern& pattern) const;
  const Communicator& ranks() const { return ranks_of(rows_.context()); }

  RowLayout rows_;
  RowLayout cols_;
  std::vector<std::vector<Entry>> waiting_;  // For each owner.
  std::optional<SplitPattern> arrays_;
};

}  // namespace resolvent::detail
