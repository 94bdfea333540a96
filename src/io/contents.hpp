#pragma once

// The host arrays that readers fill and writers take. Indices count from 0.

#include <span>
#include <variant>
#include <vector>

#include "core/scalar.hpp"
#include "resolvent/file_info.hpp"

namespace resolvent::detail {

/// Entries in any order. Repeated ones add up.
template <Scalar T>
struct TripletArrays {
  std::vector<LocalIndex> rows;
  std::vector<LocalIndex> columns;
  std::vector<T> values;

  void reserve(Index count) {
    rows.reserve(count);
    columns.reserve(count);
    values.reserve(count);
  }

  void add(LocalIndex row, LocalIndex column, T value) {
    rows.push_back(row);
    columns.push_back(column);
    values.push_back(value);
  }
};

/// Columns may be unsorted or repeated.
template <Scalar T>
struct CsrArrays {
  std::vector<Index> row_offsets;
  std::vector<LocalIndex> columns;
  std::vector<T> values;
};

/// Column after column.
template <Scalar T>
struct DenseArray {
  std::vector<T> values;
};

/// One matrix or vector, in the layout nearest to its file's.
template <Scalar T>
using Contents = std::variant<TripletArrays<T>, CsrArrays<T>, DenseArray<T>>;

// The arrays of these two hold one rank's rows, from `first_row` on. The sizes are the whole object's.

template <Scalar T>
struct SparseOutput {
  Index rows = 0;
  Index cols = 0;
  std::span<const Index> row_offsets;
  std::span<const LocalIndex> columns;
  std::span<const T> values;
  WriteOptions options;
  Index first_row = 0;

  Index own_rows() const { return std::ssize(row_offsets) - 1; }
};

template <Scalar T>
struct DenseOutput {
  Index rows = 0;
  Index cols = 0;
  std::span<const T> values;  ///< Column after column.
  WriteOptions options;
  Index first_row = 0;

  Index own_rows() const { return cols > 0 ? std::ssize(values) / cols : 0; }
};

/// Turns the rows × cols values of a matrix, row after row, into column after column.
template <Scalar T>
DenseArray<T> from_row_major(Index rows, Index cols, std::vector<T> by_rows) {
  if (rows == 1 || cols == 1) return {std::move(by_rows)};
  std::vector<T> by_columns(by_rows.size());
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < cols; ++j) by_columns[i + j * rows] = by_rows[i * cols + j];
  }
  return {std::move(by_columns)};
}

}  // namespace resolvent::detail
