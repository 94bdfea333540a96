#include "io/numpy/numpy_writer.hpp"

#include <fmt/core.h>

#include <bit>
#include <limits>

#include "io/numpy/npy_array.hpp"

namespace resolvent::detail {

namespace {

template <class Number>
std::string dtype_of() {
  const char kind = std::is_integral_v<Number> ? 'i' : std::is_floating_point_v<Number> ? 'f' : 'c';
  return fmt::format("{}{}{}", std::endian::native == std::endian::little ? '<' : '>', kind, sizeof(Number));
}

template <class Number>
void put_native(SharedOutput& file, Number number) {
  file.write({reinterpret_cast<const char*>(&number), sizeof number});
}

// Version 1 of the header, which is padded so that the data starts at a multiple of 64 bytes.
void begin_npy(SharedOutput& file, const std::string& name, std::string_view dtype, std::string_view shape,
               Index data_bytes) {
  constexpr std::size_t prefix_bytes = npy_magic.size() + 4;
  std::string text = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}", dtype, shape);
  text.append(63 - (prefix_bytes + text.size()) % 64, ' ').push_back('\n');
  file.once([&] {
    if (file.is_zip()) file.begin_member(name + ".npy", prefix_bytes + text.size() + data_bytes);
    file.write(npy_magic);
    file.write(std::string{1, 0, static_cast<char>(text.size() % 256), static_cast<char>(text.size() / 256)});
    file.write(text);
  });
}

template <class Number>
void begin_npy_list(SharedOutput& file, const std::string& name, Index count) {
  begin_npy(file, name, dtype_of<Number>(), fmt::format("{},", count), count * Index{sizeof(Number)});
}

template <class Integer, Scalar T>
void write_csr_indices(SharedOutput& file, const SparseOutput<T>& matrix, Index entries) {
  begin_npy_list<Integer>(file, "indices", entries);
  file.in_turn([&] {
    for (const LocalIndex column : matrix.columns) put_native<Integer>(file, column);
  });
  const Index before = file.ranks().total_before(std::ssize(matrix.values));
  begin_npy_list<Integer>(file, "indptr", matrix.rows + 1);
  file.once([&] { put_native<Integer>(file, 0); });
  file.in_turn([&] {
    for (Index i = 1; i <= matrix.own_rows(); ++i)
      put_native(file, static_cast<Integer>(before + matrix.row_offsets[i]));
  });
}

}  // namespace

template <Scalar T>
void write_numpy(SharedOutput& file, const SparseOutput<T>& matrix) {
  if (!file.is_zip()) file.fail("a .npy file holds a dense array; write a sparse matrix to .npz");
  const Index entries = file.ranks().total(std::ssize(matrix.values));
  const bool wide = matrix.options.wide_indices || entries > std::numeric_limits<std::int32_t>::max();
  wide ? write_csr_indices<std::int64_t>(file, matrix, entries)
       : write_csr_indices<std::int32_t>(file, matrix, entries);
  begin_npy(file, "format", "|S3", "", 3);
  file.once([&] { file.write("csr"); });
  begin_npy_list<Index>(file, "shape", 2);
  file.once([&] {
    for (const Index extent : {matrix.rows, matrix.cols}) put_native(file, extent);
  });
  begin_npy_list<T>(file, "data", entries);
  file.in_turn([&] {
    for (const T value : matrix.values) put_native(file, value);
  });
}

template <Scalar T>
void write_numpy(SharedOutput& file, const DenseOutput<T>& matrix) {
  if (matrix.options.wide_indices) file.fail("a dense NumPy array has no indices to widen");
  begin_npy(
      file, "arr_0", dtype_of<T>(),
      matrix.cols == 1 ? fmt::format("{},", matrix.rows) : fmt::format("{}, {}", matrix.rows, matrix.cols),
      matrix.rows * matrix.cols * Index{sizeof(T)});
  file.in_turn([&, rows = matrix.own_rows()] {
    for (Index i = 0; i < rows; ++i) {
      for (Index j = 0; j < matrix.cols; ++j) put_native(file, matrix.values[i + j * rows]);
    }
  });
}

#define RV_INSTANTIATE(T)                                           \
  template void write_numpy(SharedOutput&, const SparseOutput<T>&); \
  template void write_numpy(SharedOutput&, const DenseOutput<T>&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
