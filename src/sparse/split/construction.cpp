// How a distributed SparseMatrix is made from its blocks, and shows them.

#include "sparse/split/split_matrix.hpp"

namespace resolvent {

using namespace detail;

namespace {

std::vector<Index> widened(IndexSpan indices) {
  if (indices.size() > 0 && indices.data() == nullptr)
    throw InputError("from_blocks: the ghost columns are a null pointer");
  std::vector<Index> wide(indices.size());
  for (Index k = 0; k < indices.size(); ++k) wide[k] = Indices{indices.data(), indices.width()}[k];
  return wide;
}

}  // namespace

template <Scalar T>
SparseMatrix<T> SparseMatrix<T>::from_blocks(const RowLayout& rows, const RowLayout& cols,
                                             const SparseMatrix& local_block,
                                             const SparseMatrix& off_rank_block, IndexSpan ghost_columns) {
  constexpr const char* call = "from_blocks";
  const Context& context = rows.context();
  return ranks_of(context).together([&] {
    require_same_context(call, context, cols.context());
    if (local_block.context() != context.local() || off_rank_block.context() != context.local())
      throw InputError("from_blocks: the blocks must belong to the local() of the layouts' context");
    require_size(call, "the number of rows of the local block", local_block.rows(), rows.local_rows());
    require_size(call, "the number of columns of the local block", local_block.cols(), cols.local_rows());
    require_size(call, "the number of rows of the off-rank block", off_rank_block.rows(), rows.local_rows());
    require_size(call, "the number of ghost columns", ghost_columns.size(), off_rank_block.cols());
    auto plan = std::make_shared<const HaloPlan>(Ghosts{cols, widened(ghost_columns)});
    if (!context.is_distributed()) return SparseMatrix(storage_of(local_block));
    return SparseMatrix(std::make_shared<SplitMatrix<T>>(rows, storage_of(local_block),
                                                         storage_of(off_rank_block), std::move(plan)));
  });
}

template <Scalar T>
RowLayout SparseMatrix<T>::row_layout() const {
  return split_ ? split_->row_layout() : RowLayout::even(context(), rows());
}

template <Scalar T>
RowLayout SparseMatrix<T>::column_layout() const {
  return split_ ? split_->column_layout() : RowLayout::even(context(), cols());
}

template <Scalar T>
SparseMatrix<T> SparseMatrix<T>::local_block() const {
  return SparseMatrix(split_ ? split_->local() : storage_of(*this));
}

template <Scalar T>
SparseMatrix<T> SparseMatrix<T>::off_rank_block() const {
  if (split_) return SparseMatrix(split_->off_rank());
  const std::vector<LocalIndex> none;
  return from_triplets(context(), rows(), 0, none, none, {});
}

template <Scalar T>
std::span<const Index> SparseMatrix<T>::ghost_columns() const {
  return split_ ? split_->plan().ghosts().indices : std::span<const Index>();
}

#define RV_INSTANTIATE(T)                                                                       \
  template SparseMatrix<T> SparseMatrix<T>::from_blocks(                                        \
      const RowLayout&, const RowLayout&, const SparseMatrix&, const SparseMatrix&, IndexSpan); \
  template RowLayout SparseMatrix<T>::row_layout() const;                                       \
  template RowLayout SparseMatrix<T>::column_layout() const;                                    \
  template SparseMatrix<T> SparseMatrix<T>::local_block() const;                                \
  template SparseMatrix<T> SparseMatrix<T>::off_rank_block() const;                             \
  template std::span<const Index> SparseMatrix<T>::ghost_columns() const;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
