#include "io/petsc/petsc_writer.hpp"

#include <limits>

#include "io/petsc/petsc_format.hpp"

namespace resolvent::detail {

namespace {

template <class Number>
void put(SharedOutput& file, Number number) {
  const auto bytes = petsc::to_big_endian(number);
  file.write({bytes.data(), bytes.size()});
}

template <class R>
void put(SharedOutput& file, std::complex<R> number) {
  put(file, number.real());
  put(file, number.imag());
}

// PETSc's usual build reads only 32-bit integers, so 64 bits are used only on request or where the entries
// need them.
auto integer_writer(SharedOutput& file, Index entries, const WriteOptions& options) {
  const bool wide = options.wide_indices || entries > std::numeric_limits<std::int32_t>::max();
  return [&file, wide](auto... integers) {
    ((wide ? put(file, Index{integers}) : put(file, static_cast<std::int32_t>(integers))), ...);
  };
}

}  // namespace

template <Scalar T>
void write_petsc(SharedOutput& file, const SparseOutput<T>& matrix) {
  const Index entries = file.ranks().total(std::ssize(matrix.values));
  const auto put_integers = integer_writer(file, entries, matrix.options);
  file.once([&] { put_integers(petsc::mat_class_id, matrix.rows, matrix.cols, entries); });
  file.in_turn([&] {
    for (Index i = 0; i < matrix.own_rows(); ++i)
      put_integers(matrix.row_offsets[i + 1] - matrix.row_offsets[i]);
  });
  file.in_turn([&] {
    for (const LocalIndex column : matrix.columns) put_integers(column);
  });
  file.in_turn([&] {
    for (const T value : matrix.values) put(file, value);
  });
}

template <Scalar T>
void write_petsc(SharedOutput& file, const DenseOutput<T>& matrix) {
  const auto put_integers = integer_writer(file, matrix.rows * matrix.cols, matrix.options);
  file.once([&] {
    if (matrix.cols == 1) return put_integers(petsc::vec_class_id, matrix.rows);
    put_integers(petsc::mat_class_id, matrix.rows, matrix.cols, petsc::dense_marker);
  });
  file.in_turn([&, rows = matrix.own_rows()] {
    for (Index i = 0; i < rows; ++i) {
      for (Index j = 0; j < matrix.cols; ++j) put(file, matrix.values[i + j * rows]);
    }
  });
}

#define RV_INSTANTIATE(T)                                           \
  template void write_petsc(SharedOutput&, const SparseOutput<T>&); \
  template void write_petsc(SharedOutput&, const DenseOutput<T>&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
