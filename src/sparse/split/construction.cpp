// How a distributed SparseMatrix is made, and shows its blocks.

#include "sparse/assembly/assembly.hpp"
#include "sparse/split/host_readable.hpp"
#include "sparse/split/split_pattern.hpp"
#include "sparse/split/split_triplets.hpp"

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

void require_row_offsets(const HostReadable& offsets, Index rows, Index entries) {
  for (Index row = 0; row <= rows; ++row) {
    const Index offset = offsets[row];
    if ((row == 0 ? offset != 0 : offset < offsets[row - 1]) || (row == rows && offset != entries))
      refuse_row_offset(row, offset, entries);
  }
}

}  // namespace

template <Scalar T>
SparseMatrix<T> SparseMatrix<T>::from_csr(const RowLayout& rows, const RowLayout& cols, IndexSpan row_offsets,
                                          IndexSpan columns, std::span<const T> values, Memory where) {
  const Context& context = rows.context();
  return ranks_of(context).together([&] {
    require_same_context("from_csr", context, cols.context());
    if (!context.is_distributed())
      return from_csr(context, rows.rows(), cols.rows(), row_offsets, columns, values, where);
    const Index own_rows = rows.local_rows();
    const Index entries = std::ssize(values);
    require_size("a CSR matrix", "the number of row offsets", row_offsets.size(), own_rows + 1);
    require_size("a CSR matrix", "the number of column indices", columns.size(), entries);
    Backend& backend = backend_of(context);
    const Timed timed(backend, "sparse from CSR");
    const HostReadable offsets(backend, row_offsets, where);
    const HostReadable indices(backend, columns, where);
    const HostReadable given(backend, values.data(), entries, sizeof(T), where);
    require_row_offsets(offsets, own_rows, entries);
    indices.require_below(cols.rows(), "column");
    const auto for_each_entry = [&](auto visit) {
      for (Index row = 0; row < own_rows; ++row) {
        for (Index k = offsets[row], end = offsets[row + 1]; k < end; ++k) visit(row, indices[k], k);
      }
    };
    return SparseMatrix(split_matrix_on(split_pattern(rows, cols, for_each_entry), for_each_entry,
                                        static_cast<const T*>(given.data())));
  });
}

template <Scalar T>
SparseMatrix<T> SparseMatrix<T>::from_triplets(const RowLayout& rows, const RowLayout& cols,
                                               IndexSpan row_indices, IndexSpan column_indices,
                                               std::span<const T> values, Memory where) {
  const Context& context = rows.context();
  return ranks_of(context).together([&] {
    require_same_context("from_triplets", context, cols.context());
    if (!context.is_distributed())
      return from_triplets(context, rows.rows(), cols.rows(), row_indices, column_indices, values, where);
    require_size("triplets", "the number of row indices", row_indices.size(), std::ssize(values));
    const Timed timed(backend_of(context), "sparse from triplets");
    const SplitTriplets pattern = analyse_triplets(rows, cols, row_indices, column_indices, where);
    SharedSplit<T> matrix = matrix_on<T>(pattern);
    gather_values(pattern, copied_values(context.local(), values, where), *matrix);
    context.wait();  // The user may free the values next.
    return SparseMatrix(std::move(matrix));
  });
}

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

#define RV_INSTANTIATE(T)                                                                                \
  template SparseMatrix<T> SparseMatrix<T>::from_csr(const RowLayout&, const RowLayout&, IndexSpan,      \
                                                     IndexSpan, std::span<const T>, Memory);             \
  template SparseMatrix<T> SparseMatrix<T>::from_triplets(const RowLayout&, const RowLayout&, IndexSpan, \
                                                          IndexSpan, std::span<const T>, Memory);        \
  template SparseMatrix<T> SparseMatrix<T>::from_blocks(                                                 \
      const RowLayout&, const RowLayout&, const SparseMatrix&, const SparseMatrix&, IndexSpan);          \
  template RowLayout SparseMatrix<T>::row_layout() const;                                                \
  template RowLayout SparseMatrix<T>::column_layout() const;                                             \
  template SparseMatrix<T> SparseMatrix<T>::local_block() const;                                         \
  template SparseMatrix<T> SparseMatrix<T>::off_rank_block() const;                                      \
  template std::span<const Index> SparseMatrix<T>::ghost_columns() const;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
