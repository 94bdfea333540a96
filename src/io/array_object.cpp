#include "io/array_object.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "io/validation.hpp"

namespace resolvent::detail {

namespace {

// IEEE 754's binary16 has a sign, 5 bits of exponent and 10 of fraction.
struct Half {
  std::uint16_t bits;

  explicit operator double() const {
    const int exponent = (bits >> 10) & 31;
    const int fraction = bits & 1023;
    const double size = exponent == 31  ? (fraction == 0 ? INFINITY : NAN)
                        : exponent == 0 ? std::ldexp(fraction, -24)
                                        : std::ldexp(1024 + fraction, exponent - 25);
    return bits >> 15 != 0 ? -size : size;
  }
};

template <class Number, bool swapped>
double load_number(const char* source) {
  std::array<char, sizeof(Number)> bytes{};
  std::copy_n(source, bytes.size(), bytes.begin());
  if constexpr (swapped) std::ranges::reverse(bytes);
  return static_cast<double>(std::bit_cast<Number>(bytes));
}

template <class... Numbers>
NumberLoader loader_among(Index bytes, bool swapped) {
  NumberLoader found = nullptr;
  ((found = bytes != sizeof(Numbers) ? found
            : swapped                ? &load_number<Numbers, true>
                                     : &load_number<Numbers, false>),
   ...);
  return found;
}

void require_length(const NumberArray& array, Index length, std::string_view what) {
  if (array.count != length)
    throw BadData(fmt::format("there are {} {}, but the matrix needs {}", array.count, what, length));
}

// Entry k, which must be a whole number from `first` to `last`.
Index index_within(const NumberArray& array, Index k, Index first, Index last, std::string_view what) {
  const double index = array[k];
  if (!(index >= static_cast<double>(first) && index <= static_cast<double>(last)) ||
      index != std::trunc(index)) {
    throw BadData(fmt::format("the {} {}, at place {} of its array, is not within {} to {}", what, index, k,
                              first, last));
  }
  return static_cast<Index>(index);
}

template <Scalar T>
T checked_value(const NumberArray& values, Index k, Index row, Index column) try {
  return finite_scalar<T>(values[k], values.imaginary_part(k));
} catch (const BadData& error) {
  throw BadData(fmt::format("row {}, column {} (counting from 1): {}", row + 1, column + 1, error.what()));
}

template <Scalar T>
void add_entry(TripletArrays<T>& entries, const NumberArray& values, Index k, Index row, Index column) {
  entries.add(static_cast<LocalIndex>(row), static_cast<LocalIndex>(column),
              checked_value<T>(values, k, row, column));
}

// They ascend from 0 to the number of indices.
std::vector<Index> checked_pointers(const ArrayObject& a, Index lines) {
  require_length(a.pointers, lines + 1, "index pointers");
  std::vector<Index> pointers(lines + 1);
  const Index end = a.indices.count;
  for (Index k = 0, last = 0; k <= lines; ++k)
    last = pointers[k] =
        index_within(a.pointers, k, k == lines ? end : last, k == 0 ? 0 : end, "index pointer");
  return pointers;
}

template <Scalar T>
DenseArray<T> dense_contents(const ArrayObject& a) {
  const Index rows = a.info.rows;
  const Index cols = a.info.cols;
  require_length(a.values, rows * cols, "values");
  std::vector<T> values(rows * cols);
  for (Index j = 0; j < cols; ++j) {
    for (Index i = 0; i < rows; ++i) {
      const Index k = a.layout == ArrayLayout::row_major ? i * cols + j : i + j * rows;
      values[i + j * rows] = checked_value<T>(a.values, k, i, j);
    }
  }
  return {std::move(values)};
}

// Each block lists its entries row after row.
template <Scalar T>
CsrArrays<T> bsr_contents(const ArrayObject& a) {
  const Index height = a.block_rows;
  const Index width = a.block_cols;
  if (height < 1 || width < 1 || a.info.rows % height != 0 || a.info.cols % width != 0)
    throw BadData(fmt::format("blocks of {} x {} do not tile the matrix", height, width));
  require_length(a.indices, a.values.count / (height * width), "column indices");
  const std::vector<Index> pointers = checked_pointers(a, a.info.rows / height);
  CsrArrays<T> csr{.row_offsets = {0}};
  csr.row_offsets.reserve(a.info.rows + 1);
  csr.columns.reserve(a.values.count);
  csr.values.reserve(a.values.count);
  for (Index i = 0; i < a.info.rows; ++i) {
    for (Index block = pointers[i / height]; block < pointers[i / height + 1]; ++block) {
      const Index first = width * index_within(a.indices, block, 0, a.info.cols / width - 1, "column");
      for (Index j = 0; j < width; ++j) {
        csr.columns.push_back(static_cast<LocalIndex>(first + j));
        csr.values.push_back(
            checked_value<T>(a.values, (block * height + i % height) * width + j, i, first + j));
      }
    }
    csr.row_offsets.push_back(std::ssize(csr.values));
  }
  return csr;
}

template <Scalar T>
void add_csc_entries(const ArrayObject& a, TripletArrays<T>& entries) {
  require_length(a.indices, a.values.count, "row indices");
  const std::vector<Index> pointers = checked_pointers(a, a.info.cols);
  for (Index j = 0; j < a.info.cols; ++j) {
    for (Index k = pointers[j]; k < pointers[j + 1]; ++k)
      add_entry(entries, a.values, k, index_within(a.indices, k, 0, a.info.rows - 1, "row"), j);
  }
}

template <Scalar T>
void add_coo_entries(const ArrayObject& a, TripletArrays<T>& entries) {
  require_length(a.pointers, a.values.count, "row indices");
  require_length(a.indices, a.values.count, "column indices");
  for (Index k = 0; k < a.values.count; ++k) {
    const Index i = index_within(a.pointers, k, 0, a.info.rows - 1, "row");
    add_entry(entries, a.values, k, i, index_within(a.indices, k, 0, a.info.cols - 1, "column"));
  }
}

// Place j of a diagonal is entry (j − offset, j). Zeros, and places outside the matrix, are padding.
template <Scalar T>
void add_dia_entries(const ArrayObject& a, TripletArrays<T>& entries) {
  constexpr Index farthest = Index{1} << 53;
  for (Index d = 0; d < a.indices.count; ++d) {
    const Index length = a.values.count / a.indices.count;
    const Index offset = index_within(a.indices, d, -farthest, farthest, "offset");
    for (Index j = std::max<Index>(offset, 0); j < std::min({length, a.info.cols, a.info.rows + offset});
         ++j) {
      const Index k = d * length + j;
      if (a.values[k] != 0 || a.values.imaginary_part(k) != 0) add_entry(entries, a.values, k, j - offset, j);
    }
  }
}

}  // namespace

NumberLoader number_loader(NumberKind kind, Index bytes, bool swapped) {
  if (kind == NumberKind::floating_point) return loader_among<Half, float, double>(bytes, swapped);
  if (kind == NumberKind::signed_integer)
    return loader_among<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(bytes, swapped);
  return loader_among<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(bytes, swapped);
}

NumberArray NumberArray::holding(std::vector<double> real, std::vector<double> imaginary) {
  using Parts = std::pair<std::vector<double>, std::vector<double>>;
  const auto parts = std::make_shared<const Parts>(std::move(real), std::move(imaginary));
  return {.load = &load_number<double, false>,
          .count = std::ssize(parts->first),
          .stride = sizeof(double),
          .real = reinterpret_cast<const char*>(parts->first.data()),
          .imaginary = parts->second.empty() ? nullptr : reinterpret_cast<const char*>(parts->second.data()),
          .owner = parts};
}

void set_shape(ArrayObject& object, Index rows, Index cols) {
  check_extents(rows, cols);
  const bool is_dense = object.layout == ArrayLayout::row_major || object.layout == ArrayLayout::column_major;
  object.info.storage = is_dense ? Storage::dense : Storage::sparse;
  object.info.rows = rows;
  object.info.cols = cols;
  object.info.stored_entries = object.values.count;
  check_entry_count(object.info);
}

template <Scalar T>
Contents<T> contents_of(const ArrayObject& object) {
  if (object.info.storage == Storage::dense) return dense_contents<T>(object);
  if (object.layout == ArrayLayout::bsr) return bsr_contents<T>(object);
  TripletArrays<T> entries;
  entries.reserve(object.values.count);
  if (object.layout == ArrayLayout::csc) add_csc_entries(object, entries);
  if (object.layout == ArrayLayout::coo) add_coo_entries(object, entries);
  if (object.layout == ArrayLayout::dia) add_dia_entries(object, entries);
  return entries;
}

#define RV_INSTANTIATE(T) template Contents<T> contents_of(const ArrayObject&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
