#pragma once

#include "sparse/csr.hpp"

namespace resolvent::detail {

/// A small dense matrix, column after column.
template <class V>
struct SmallMatrix {
  V* entries;
  int rows;
  int cols;
  Index stride = rows;

  RV_KERNEL V& operator()(int row, int col) const { return entries[col * stride + row]; }
};

/// B ← A⁻¹B by one thread, in Gauss-Jordan elimination with partial pivoting, which destroys A. False if a
/// pivot is zero.
template <class V>
RV_KERNEL bool solve_small(SmallMatrix<V> a, SmallMatrix<V> b) {
  for (int step = 0; step < a.rows; ++step) {
    int best = step;
    for (int row = step + 1; row < a.rows; ++row) {
      if (modulus(a(row, step)) > modulus(a(best, step))) best = row;
    }
    const V pivot = a(best, step);
    if (pivot == V{}) return false;
    for (int col = step + 1; col < a.cols + b.cols; ++col) {
      V* column = col < a.cols ? &a(0, col) : &b(0, col - a.cols);
      const V scaled = column[best] / pivot;
      for (int row = 0; row < a.rows; ++row) column[row] -= a(row, step) * scaled;
      column[best] = column[step];
      column[step] = scaled;
    }
  }
  return true;
}

/// Of the block on the diagonal that starts at row `first`. The inverse and the work space must be zero.
template <class V>
RV_KERNEL bool invert_diagonal_block(const Csr<V>& matrix, Index first, SmallMatrix<V> work,
                                     SmallMatrix<V> inverse) {
  for (int row = 0; row < work.rows; ++row) {
    inverse(row, row) = 1;
    for (Index k = matrix.begin(first + row), end = matrix.end(first + row); k < end; ++k) {
      if (const Index col = matrix.columns[k] - first; col >= 0 && col < work.cols)
        work(row, static_cast<int>(col)) += matrix.values[k];
    }
  }
  return solve_small(work, inverse);
}

}  // namespace resolvent::detail
