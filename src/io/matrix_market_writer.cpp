#include "io/matrix_market_writer.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>

namespace resolvent::detail {

namespace {

// The shortest text that reads back as the same number.
void put(OutputFile& file, auto number, char separator) {
  std::array<char, 32> text{};
  char* end = std::to_chars(text.data(), &text.back(), number).ptr;
  *end++ = separator;
  file.write({text.data(), end});
}

// A float is written as the double that equals it, so that it has the same value in either precision.
template <Scalar T>
void put_value(OutputFile& file, T value) {
  if constexpr (!is_complex<T>) {
    put(file, double{value}, '\n');
  } else {
    put(file, double{value.real()}, ' ');
    put(file, double{value.imag()}, '\n');
  }
}

template <Scalar T>
std::string banner(std::string_view storage) {
  return fmt::format("%%MatrixMarket matrix {} {} general\n", storage, is_complex<T> ? "complex" : "real");
}

}  // namespace

template <Scalar T>
void write_matrix_market(OutputFile& file, const SparseOutput<T>& matrix) {
  file.write(banner<T>("coordinate"));
  file.write(fmt::format("{} {} {}\n", matrix.rows, matrix.cols, matrix.values.size()));
  for (Index i = 0; i < matrix.rows; ++i) {
    for (Index k = matrix.row_offsets[i]; k < matrix.row_offsets[i + 1]; ++k) {
      put(file, i + 1, ' ');
      put(file, Index{matrix.columns[k]} + 1, ' ');
      put_value(file, matrix.values[k]);
    }
  }
}

template <Scalar T>
void write_matrix_market(OutputFile& file, const DenseOutput<T>& matrix) {
  file.write(banner<T>("array"));
  file.write(fmt::format("{} {}\n", matrix.rows, matrix.cols));
  for (const T value : matrix.values) put_value(file, value);
}

#define RV_INSTANTIATE(T)                                                 \
  template void write_matrix_market(OutputFile&, const SparseOutput<T>&); \
  template void write_matrix_market(OutputFile&, const DenseOutput<T>&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
