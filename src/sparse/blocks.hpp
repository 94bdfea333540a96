#pragma once

#include "sparse/split/split_matrix.hpp"

namespace resolvent::detail {

/// A rank's rows of any sparse matrix. One rank is the case with no off-rank block and no plan.
template <class T>
struct Blocks {
  RowLayout rows;
  RowLayout cols;
  SharedStorage<T> local;
  SharedStorage<T> off_rank{};
  std::shared_ptr<const HaloPlan> plan{};

  const Context& context() const { return rows.context(); }
  const Communicator& ranks() const { return ranks_of(context()); }
  Backend& backend() const { return backend_of(context()); }

  /// The global columns of the off-rank block.
  std::span<const Index> ghosts() const { return plan ? plan->ghosts().indices : std::span<const Index>(); }

  template <class Work>
  void for_each(Work work) const {
    work(*local);
    if (off_rank) work(*off_rank);
  }

  /// Where an operation on the values runs depends on both blocks.
  void include_in(Operation& operation) const {
    for_each([&](SparseStorage<T>& block) { operation.include(window_of(block.values())); });
  }

  /// Collective.
  SparseMatrix<T> matrix() const {
    if (!off_rank) return handle_on(local);
    return handle_on(std::make_shared<SplitMatrix<T>>(rows, local, off_rank, plan));
  }
};

template <class T>
Blocks<T> blocks_of(const SparseMatrix<T>& matrix) {
  const SharedSplit<T>& split = split_of(matrix);
  if (!split) return {matrix.row_layout(), matrix.column_layout(), storage_of(matrix)};
  return {split->row_layout(), split->column_layout(), split->local(), split->off_rank(),
          split->shared_plan()};
}

/// A block's pattern where the operation runs.
template <class T>
Pattern read_pattern(Operation& operation, const SparseStorage<T>& a) {
  return {a.rows(), a.cols(), a.columns().size(), operation.read(a.row_offsets()),
          operation.read(a.columns())};
}

/// The cost of so many passes over the values of some items, and one over their indices.
template <class T>
Cost passes_over(Index items, Index passes, Index index_bytes) {
  return {.bytes = static_cast<double>(items * (passes * Index{sizeof(T)} + index_bytes))};
}

/// Throws InputError unless B has A's context, sizes and layouts. `name` is B's.
template <class T>
void require_same_shape(const char* operation, const std::string& name, const Blocks<T>& a,
                        const Blocks<T>& b) {
  require_size(operation, ("the number of rows of " + name).c_str(), b.rows.rows(), a.rows.rows());
  require_size(operation, ("the number of columns of " + name).c_str(), b.cols.rows(), a.cols.rows());
  require_layout(operation, name.c_str(), b.rows, a.rows);
  require_layout(operation, ("the transpose of " + name).c_str(), b.cols, a.cols);
}

/// The indices of either list, in ascending order.
std::vector<Index> ascending_union(std::span<const Index> first, std::span<const Index> second = {});

/// A view of A's off-rank block whose columns are these ghosts, which ascend and include A's own.
template <class T>
SharedStorage<T> off_rank_on(const std::vector<Index>& ghosts, const Blocks<T>& a);

}  // namespace resolvent::detail
