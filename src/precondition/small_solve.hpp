#pragma once

#include "core/scalar.hpp"

namespace resolvent::detail {

/// A small dense matrix, column after column.
template <class V>
struct SmallMatrix {
  V* entries;
  int rows;
  int cols;

  RV_KERNEL V& operator()(int row, int col) const { return entries[col * rows + row]; }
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

}  // namespace resolvent::detail
