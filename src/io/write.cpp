#include "io/object_writer.hpp"
#include "resolvent/io.hpp"

namespace resolvent {

template <Scalar T>
void write(const std::string& path, const SparseMatrix<T>& matrix) {
  const Vector<T> values = matrix.values();
  detail::write_object(path,
                       detail::SparseOutput<T>{matrix.rows(), matrix.cols(), matrix.row_offsets().host_read(),
                                               matrix.columns().host_read(), values.host_read()});
}

template <Scalar T>
void write(const std::string& path, const DenseMatrix<T>& matrix) {
  std::vector<T> packed;  // The matrix may have gaps between its columns.
  packed.reserve(matrix.rows() * matrix.cols());
  const auto entries = matrix.host_read();
  for (Index j = 0; j < matrix.cols(); ++j) {
    for (Index i = 0; i < matrix.rows(); ++i) packed.push_back(entries(i, j));
  }
  detail::write_object(path, detail::DenseOutput<T>{matrix.rows(), matrix.cols(), packed});
}

template <Scalar T>
void write(const std::string& path, const Vector<T>& vector) {
  detail::write_object(path, detail::DenseOutput<T>{vector.size(), 1, vector.host_read()});
}

void check_writable(const std::string& path) { detail::check_output_path(path); }

#define RV_INSTANTIATE(T)                                          \
  template void write(const std::string&, const SparseMatrix<T>&); \
  template void write(const std::string&, const DenseMatrix<T>&);  \
  template void write(const std::string&, const Vector<T>&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent
