#include <fmt/core.h>

#include "core/internals.hpp"
#include "io/object_writer.hpp"
#include "resolvent/conversions.hpp"
#include "resolvent/io.hpp"
#include "resolvent/sparse_operations.hpp"

namespace resolvent {

namespace {

template <Scalar T>
void require_symmetry(const std::string& path, const SparseMatrix<T>& a, Symmetry symmetry) {
  const bool holds = symmetry == Symmetry::general     ? true
                     : symmetry == Symmetry::symmetric ? a.is_symmetric()
                     : symmetry == Symmetry::hermitian
                         ? a.is_hermitian()
                         : a.rows() == a.cols() && add(1, a, 1, transpose(a)).norm() == 0;
  if (!holds)
    throw FileError(fmt::format("{}: cannot write: the matrix is not {}", path, to_string(symmetry)));
}

}  // namespace

template <Scalar T>
void write(const std::string& path, const SparseMatrix<T>& matrix, const WriteOptions& options) {
  require_symmetry(path, matrix, options.symmetry);
  const Vector<T> values = matrix.values();
  detail::write_object(path,
                       detail::SparseOutput<T>{matrix.rows(), matrix.cols(), matrix.row_offsets().host_read(),
                                               matrix.columns().host_read(), values.host_read(), options});
}

template <Scalar T>
void write(const std::string& path, const DenseMatrix<T>& matrix, const WriteOptions& options) {
  if (options.symmetry != Symmetry::general) require_symmetry(path, to_sparse(matrix), options.symmetry);
  std::vector<T> packed;  // The matrix may have gaps between its columns.
  packed.reserve(matrix.rows() * matrix.cols());
  const auto entries = matrix.host_read();
  for (Index j = 0; j < matrix.cols(); ++j) {
    for (Index i = 0; i < matrix.rows(); ++i) packed.push_back(entries(i, j));
  }
  detail::write_object(path, detail::DenseOutput<T>{matrix.rows(), matrix.cols(), packed, options});
}

template <Scalar T>
void write(const std::string& path, const Vector<T>& vector, const WriteOptions& options) {
  write(path, DenseMatrix<T>(detail::window_of(vector)), options);
}

void check_writable(const std::string& path) { detail::check_output_path(path); }

#define RV_INSTANTIATE(T)                                                               \
  template void write(const std::string&, const SparseMatrix<T>&, const WriteOptions&); \
  template void write(const std::string&, const DenseMatrix<T>&, const WriteOptions&);  \
  template void write(const std::string&, const Vector<T>&, const WriteOptions&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
