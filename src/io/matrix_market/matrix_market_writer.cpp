#include "io/matrix_market/matrix_market_writer.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>

namespace resolvent::detail {

namespace {

// The shortest text that reads back as the same number.
void put(SharedOutput& file, auto number, char separator) {
  std::array<char, 32> text{};
  char* end = std::to_chars(text.data(), &text.back(), number).ptr;
  *end++ = separator;
  file.write({text.data(), end});
}

// Ends an entry's line. A float is written as the double that equals it, so that it has the same value in
// either precision.
template <Scalar T>
void put_value(SharedOutput& file, T value, ValueField field) {
  const double real = std::real(value);
  if (field == ValueField::pattern) {
    if (value != T{1}) file.fail("a value is not 1, so a pattern would lose it");
    file.write("\n");
  } else if (field == ValueField::integer) {
    if (std::imag(value) != 0 || real != std::trunc(real) || std::abs(real) >= 0x1p63)
      file.fail("a value is not a 64-bit integer");
    put(file, static_cast<Index>(real), '\n');
  } else if constexpr (is_complex<T>) {
    put(file, real, ' ');
    put(file, double{value.imag()}, '\n');
  } else {
    put(file, real, '\n');
  }
}

template <Scalar T>
void put_banner(SharedOutput& file, std::string_view storage, const WriteOptions& options) {
  if (options.wide_indices) file.fail("only a PETSc file has a width of indices");
  const bool complex = is_complex<T> && options.field == ValueField::automatic;
  const std::string_view field = options.field != ValueField::automatic ? to_string(options.field)
                                 : complex                              ? "complex"
                                                                        : "real";
  const std::string_view symmetry = options.symmetry == Symmetry::skew_symmetric ? "skew-symmetric"
                                    : options.symmetry == Symmetry::hermitian && !complex
                                        ? "symmetric"
                                        : to_string(options.symmetry);
  file.write(fmt::format("%%MatrixMarket matrix {} {} {}\n", storage, field, symmetry));
}

bool is_listed(Index row, Index col, Symmetry symmetry) {
  return symmetry == Symmetry::general || row > col || (row == col && symmetry != Symmetry::skew_symmetric);
}

}  // namespace

template <Scalar T>
void write_matrix_market(SharedOutput& file, const SparseOutput<T>& matrix) {
  const auto for_each_listed = [&](auto visit) {
    for (Index i = 0; i < matrix.own_rows(); ++i) {
      for (Index k = matrix.row_offsets[i]; k < matrix.row_offsets[i + 1]; ++k) {
        if (is_listed(matrix.first_row + i, matrix.columns[k], matrix.options.symmetry))
          visit(matrix.first_row + i, k);
      }
    }
  };
  Index listed = 0;
  for_each_listed([&](Index, Index) { ++listed; });
  listed = file.ranks().total(listed);
  file.once([&] {
    put_banner<T>(file, "coordinate", matrix.options);
    file.write(fmt::format("{} {} {}\n", matrix.rows, matrix.cols, listed));
  });
  file.in_turn([&] {
    for_each_listed([&](Index i, Index k) {
      put(file, i + 1, ' ');
      put(file, Index{matrix.columns[k]} + 1, ' ');
      put_value(file, matrix.values[k], matrix.options.field);
    });
  });
}

template <Scalar T>
void write_matrix_market(SharedOutput& file, const DenseOutput<T>& matrix) {
  file.once([&] {
    if (matrix.options.field == ValueField::pattern) file.fail("a dense matrix has no pattern");
    put_banner<T>(file, "array", matrix.options);
    file.write(fmt::format("{} {}\n", matrix.rows, matrix.cols));
  });
  const Index rows = matrix.own_rows();
  for (Index j = 0; j < matrix.cols && matrix.rows > 0; ++j) {
    file.in_turn([&] {
      for (Index i = 0; i < rows; ++i) {
        if (is_listed(matrix.first_row + i, j, matrix.options.symmetry))
          put_value(file, matrix.values[i + j * rows], matrix.options.field);
      }
    });
  }
}

#define RV_INSTANTIATE(T)                                                   \
  template void write_matrix_market(SharedOutput&, const SparseOutput<T>&); \
  template void write_matrix_market(SharedOutput&, const DenseOutput<T>&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
