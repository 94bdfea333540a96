#include "resolvent/conversions.hpp"

#include "core/algorithms.hpp"
#include "core/launch.hpp"
#include "dense/operands.hpp"
#include "sparse/conversion_kernels.hpp"

namespace resolvent {

using namespace detail;

template <Scalar T>
DenseMatrix<T> to_dense(const SparseMatrix<T>& matrix) {
  on_one_rank(matrix.context(), "to_dense", "each rank's local_block() and off_rank_block()");
  const Vector<T> values = matrix.values();
  auto dense = made_from<DenseMatrix<T>>(values, matrix.rows(), matrix.cols());
  Cost cost = entrywise_cost(dense, 0, 1);
  cost.bytes += static_cast<double>(matrix.entries()) * (sizeof(T) + sizeof(LocalIndex));
  Operation operation("sparse to dense", cost, values);
  const Pattern pattern{.rows = matrix.rows(),
                        .entries = matrix.entries(),
                        .offsets = operation.read(matrix.row_offsets()),
                        .columns = operation.read(matrix.columns())};
  for_each(operation.backend(), matrix.rows(),
           AddRowToDense<Native<T>>{{pattern, operation.read(values)}, modify_panel(operation, dense)});
  return dense;
}

template <Scalar T>
SparseMatrix<T> to_sparse(const DenseMatrix<T>& matrix) {
  using V = Native<T>;
  on_one_rank(matrix.context(), "to_sparse", "each rank's local()");
  Operation operation("dense to sparse", entrywise_cost(matrix, 0, 1), matrix);
  Backend& backend = operation.backend();
  const RowPieces<V> pieces{read_panel(operation, matrix), ceil_div(matrix.cols(), RowPieces<V>::length)};

  const Buffer<Index> starts(backend, pieces.count() + 1);
  for_each(backend, pieces.count(), CountNonzeros<V>{pieces, starts.data()});
  exclusive_scan(backend, starts.data(), pieces.count());
  const Index entries = read_back(backend, starts.data() + pieces.count());

  const Buffer<Index> offsets(backend, matrix.rows() + 1);
  const Buffer<LocalIndex> columns(backend, entries);
  const Buffer<V> values(backend, entries);
  generate(backend, offsets.size(), offsets.data(), StartOfRow{starts.data(), pieces.per_row});
  for_each(backend, pieces.count(), CopyNonzeros<V>{pieces, starts.data(), columns.data(), values.data()});
  return SparseMatrix<T>::from_csr(
      matrix.context(), matrix.rows(), matrix.cols(), {offsets.data(), offsets.size()},
      {columns.data(), entries},
      {reinterpret_cast<const T*>(values.data()), static_cast<std::size_t>(entries)}, backend.memory());
}

#define RV_INSTANTIATE(T)                                   \
  template DenseMatrix<T> to_dense(const SparseMatrix<T>&); \
  template SparseMatrix<T> to_sparse(const DenseMatrix<T>&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
