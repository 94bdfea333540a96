#pragma once

// A sparse matrix on the host, with naive operations in higher precision.

#include <algorithm>

#include "resolvent/sparse_matrix.hpp"
#include "support/patterns.hpp"
#include "support/scalars.hpp"

namespace resolvent::testing {

template <class T>
struct HostMatrix : HostPattern {
  std::vector<T> values;

  SparseMatrix<T> on(const Context& context) const {
    return SparseMatrix<T>::from_csr(context, rows(), cols, offsets, columns, values);
  }

  std::vector<Exact> times(const std::vector<T>& x) const {
    std::vector<Exact> y(rows());
    for_each_entry([&](Index row, Index k) { y[row] += exact(values[k]) * exact(x[columns[k]]); });
    return y;
  }

  /// ‖b − Ax‖ / ‖b‖
  double relative_residual(const std::vector<T>& b, const std::vector<T>& x) const {
    const std::vector<Exact> product = times(x);
    long double residual = 0;
    long double size = 0;
    for (Index row = 0; row < rows(); ++row) {
      residual += std::norm(exact(b[row]) - product[row]);
      size += std::norm(exact(b[row]));
    }
    return static_cast<double>(std::sqrt(residual / size));
  }
};

template <class T>
HostMatrix<T> with_random_values(const HostPattern& pattern, unsigned seed = 1) {
  return {pattern, random_values<T>(pattern.entries(), seed)};
}

/// From its rows. Zeros are not stored.
template <class T>
HostMatrix<T> small_matrix(const std::vector<std::vector<double>>& rows) {
  HostMatrix<T> matrix{{std::ssize(rows.front())}};
  for (const auto& row : rows) {
    for (LocalIndex col = 0; col < matrix.cols; ++col) {
      if (row[col] == 0) continue;
      matrix.columns.push_back(col);
      matrix.values.push_back(scalar<T>(row[col]));
    }
    matrix.offsets.push_back(matrix.entries());
  }
  return matrix;
}

enum class Symmetry { hermitian, none };

/// Diagonally dominant, with a positive and uneven diagonal. The pattern must hold each diagonal entry once,
/// and for a Hermitian matrix be symmetric.
template <class T>
HostMatrix<T> dominant_matrix(const HostPattern& pattern, Symmetry symmetry) {
  HostMatrix<T> matrix{pattern, std::vector<T>(pattern.entries())};
  std::vector<double> row_sums(pattern.rows());
  pattern.for_each_entry([&](Index row, Index k) {
    const Index col = pattern.columns[k];
    if (col == row) return;
    const double side = col > row ? 1 : -1;
    const double weight = 1 + static_cast<double>((row + col) * (row * col + 3) % 7);
    matrix.values[k] = scalar<T>(-weight * (symmetry == Symmetry::none ? 1 + side / 2 : 1), side / 4);
    row_sums[row] += std::abs(matrix.values[k]);
  });
  pattern.for_each_entry([&](Index row, Index k) {
    if (pattern.columns[k] == row) matrix.values[k] = scalar<T>(1.03 * row_sums[row] + 0.25);
  });
  return matrix;
}

/// Fails unless each entry of y is that of A x, to within its row's rounding error.
template <class T>
void expect_product(const HostMatrix<T>& a, const std::vector<T>& x, const std::vector<T>& y) {
  const std::vector<Exact> expected = a.times(x);
  std::vector<long double> sizes(a.rows());
  a.for_each_entry([&](Index row, Index k) { sizes[row] += std::abs(a.values[k] * x[a.columns[k]]); });
  ASSERT_EQ(std::ssize(y), a.rows());
  for (Index row = 0; row < a.rows(); ++row) {
    ASSERT_LE(std::abs(exact(y[row]) - expected[row]), 8 * roundoff<T> * sizes[row]) << "row " << row;
  }
}

/// To receive a result: what is not written shows.
template <class T>
Vector<T> poisoned(const Context& context, Index size) {
  Vector<T> vector(context, size);
  vector.set(not_a_number<T>());
  return vector;
}

}  // namespace resolvent::testing
