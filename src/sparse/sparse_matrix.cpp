#include "resolvent/sparse_matrix.hpp"

#include "core/operation.hpp"
#include "sparse/assembly.hpp"
#include "sparse/sparse_operator.hpp"
#include "sparse/sparse_storage.hpp"

namespace resolvent {

using namespace detail;

template <Scalar T>
SparseMatrix<T> SparseMatrix<T>::from_csr(const Context& context, Index rows, Index cols,
                                          IndexSpan row_offsets, IndexSpan columns, std::span<const T> values,
                                          Memory where) {
  return SparseMatrix(
      assemble_csr<T>({context, rows, cols, row_offsets, columns, values, where}, Ownership::copy));
}

template <Scalar T>
SparseMatrix<T> SparseMatrix<T>::wrap_csr(const Context& context, Index rows, Index cols,
                                          IndexSpan row_offsets, IndexSpan columns, std::span<T> values,
                                          Memory where) {
  return SparseMatrix(
      assemble_csr<T>({context, rows, cols, row_offsets, columns, values, where}, Ownership::wrap));
}

template <Scalar T>
SparseMatrix<T> SparseMatrix<T>::from_triplets(const Context& context, Index rows, Index cols,
                                               IndexSpan row_indices, IndexSpan column_indices,
                                               std::span<const T> values, Memory where) {
  return SparseMatrix(
      assemble_triplets<T>({context, rows, cols, row_indices, column_indices, values, where}));
}

template <Scalar T>
SparseStorage<T>& SparseMatrix<T>::storage() const {
  if (!implementation_) throw InputError("this matrix was moved from");
  return *implementation_;
}

template <Scalar T>
const Context& SparseMatrix<T>::context() const {
  return storage().context();
}

template <Scalar T>
Index SparseMatrix<T>::rows() const {
  return storage().rows();
}

template <Scalar T>
Index SparseMatrix<T>::cols() const {
  return storage().cols();
}

template <Scalar T>
Index SparseMatrix<T>::entries() const {
  return columns().size();
}

template <Scalar T>
const Array<Index>& SparseMatrix<T>::row_offsets() const {
  return storage().row_offsets();
}

template <Scalar T>
const Array<LocalIndex>& SparseMatrix<T>::columns() const {
  return storage().columns();
}

template <Scalar T>
Vector<T> SparseMatrix<T>::values() {
  return storage().values().view(0, entries());
}

template <Scalar T>
Vector<T> SparseMatrix<T>::values() const {
  return std::as_const(storage().values()).view(0, entries());
}

template <Scalar T>
void SparseMatrix<T>::values_changed() {
  storage().values().values_changed();
}

template <Scalar T>
void SparseMatrix<T>::multiply(const Vector<T>& x, Vector<T>& y) const {
  using V = Native<T>;
  require_size("multiply", "the length of x", x.size(), cols());
  require_size("multiply", "the length of y", y.size(), rows());
  require_same_context("multiply", context(), x.context());
  require_same_context("multiply", context(), y.context());

  const auto values = storage().values().device_read();
  const Csr<V> matrix = storage().csr(values);
  const SparseOperator<V> product(backend_of(context()), matrix, storage().plan(),
                                  storage().packed_if_in_use(matrix), 1);
  const auto input = x.device_read();
  const auto output = y.device_overwrite();
  product.apply({reinterpret_cast<const V*>(input.data())}, {reinterpret_cast<V*>(output.data())}, {});
}

template <Scalar T>
bool SparseMatrix<T>::pack() const {
  return storage().packed(storage().csr(storage().values().device_read())).slices != nullptr;
}

template <Scalar T>
Vector<T> SparseMatrix<T>::diagonal() const {
  Vector<T> diagonal(context(), std::min(rows(), cols()));
  storage().find_diagonal(storage().csr(storage().values().device_read()),
                          reinterpret_cast<Native<T>*>(diagonal.device_overwrite().data()));
  return diagonal;
}

#define RV_INSTANTIATE(T) template class SparseMatrix<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
