#include "io/petsc_writer.hpp"

#include <limits>

#include "io/petsc_format.hpp"

namespace resolvent::detail {

namespace {

template <class Number>
void put(OutputFile& file, Number number) {
  const auto bytes = petsc::to_big_endian(number);
  file.write({bytes.data(), bytes.size()});
}

template <class R>
void put(OutputFile& file, std::complex<R> number) {
  put(file, number.real());
  put(file, number.imag());
}

// PETSc's usual build reads only 32-bit integers, so 64 bits are used only on request or where the entries
// need them.
auto integer_writer(OutputFile& file, std::size_t entries, const WriteOptions& options) {
  if (options.symmetry != Symmetry::general || options.field != ValueField::automatic) {
    file.fail("only a Matrix Market file has a symmetry or a field");
  }
  const bool wide = options.wide_indices || entries > std::numeric_limits<std::int32_t>::max();
  return [&file, wide](auto... integers) {
    ((wide ? put(file, Index{integers}) : put(file, static_cast<std::int32_t>(integers))), ...);
  };
}

}  // namespace

template <Scalar T>
void write_petsc(OutputFile& file, const SparseOutput<T>& matrix) {
  const auto put_integers = integer_writer(file, matrix.values.size(), matrix.options);
  put_integers(petsc::mat_class_id, matrix.rows, matrix.cols, std::ssize(matrix.values));
  for (Index i = 0; i < matrix.rows; ++i) put_integers(matrix.row_offsets[i + 1] - matrix.row_offsets[i]);
  for (const LocalIndex column : matrix.columns) put_integers(column);
  for (const T value : matrix.values) put(file, value);
}

template <Scalar T>
void write_petsc(OutputFile& file, const DenseOutput<T>& matrix) {
  const auto put_integers = integer_writer(file, matrix.values.size(), matrix.options);
  if (matrix.cols == 1) {
    put_integers(petsc::vec_class_id, matrix.rows);
  } else {
    put_integers(petsc::mat_class_id, matrix.rows, matrix.cols, petsc::dense_marker);
  }
  for (Index i = 0; i < matrix.rows; ++i) {
    for (Index j = 0; j < matrix.cols; ++j) put(file, matrix.values[i + j * matrix.rows]);
  }
}

#define RV_INSTANTIATE(T)                                         \
  template void write_petsc(OutputFile&, const SparseOutput<T>&); \
  template void write_petsc(OutputFile&, const DenseOutput<T>&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
