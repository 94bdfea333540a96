#pragma once

// Dense LU with partial pivoting, or Cholesky as LDLᴴ, by a crew, for any size. Each panel is factored in
// Crout's order, and the rest of the matrix is then updated once.

#include <algorithm>

#include "batch/crew.hpp"

namespace resolvent::detail::batch {

/// The matrix is column-major, and padded with the identity to whole panels. It becomes a unit L and U. The
/// exchanges of rows leave earlier panels alone, so a solve makes them panel by panel.
template <class V>
struct BlockedLu {
  static constexpr int panel = is_complex<V> ? 8 : 16;
  /// The vectors of one solve.
  static constexpr int width = 4;

  RV_KERNEL static int padded(int rows) { return (rows + panel - 1) / panel * panel; }

  V* data;
  int* pivots;
  int n;  ///< With the padding.

  RV_KERNEL V* column(int j) const { return data + Index{j} * n; }

  /// Returns false at a pivot that is zero, not finite, or for Cholesky not positive.
  RV_KERNEL bool factor(Crew& crew, int rows, bool is_cholesky) const {
    crew.each(0, n, [&](int k) { pivots[k] = k; });
    for (int first = 0; first < n; first += panel) {
      const int next = first + panel;
      for (int k = first; k < lesser(next, rows); ++k) {
        if (!eliminate(crew, first, k, is_cholesky)) return false;
      }
      if (!is_cholesky) crew.each(next, n, [&](int j) { solve_lower(first, column(j)); });
      crew.sync();
      update(crew, first, {next, n}, column(next), n - next, is_cholesky);
    }
    return true;
  }

  /// In place, for `width` vectors of n entries.
  RV_KERNEL void solve(Crew& crew, V* vectors) const {
    crew.sync();
    RV_ROLLED
    for (int turn = 0; turn < 2 * n; turn += panel) {
      const bool is_forward = turn < n;
      const int first = is_forward ? turn : 2 * n - panel - turn;
      crew.each(0, width, [&](int v) {
        is_forward ? solve_lower(first, vectors + v * n) : solve_upper(first, vectors + v * n);
      });
      crew.sync();
      update(crew, first, is_forward ? Range{first + panel, n} : Range{0, first}, vectors, width, false);
    }
  }

 private:
  struct Range {
    int first;
    int last;
  };

  /// The largest entry, and of equals the first.
  struct Candidate {
    int key = -1;
    int row = 0;

    RV_KERNEL void operator+=(Candidate other) {
      if (other.key > key || (other.key == key && other.row < row)) *this = other;
    }
  };

  /// Takes from entry (i, j) the terms of the panel's columns before k.
  RV_KERNEL V updated(int i, int j, int first, int k) const {
    V entry = column(j)[i];
    RV_UNROLL_BY_4
    for (int m = first; m < k; ++m) subtract_product(entry, column(m)[i], column(j)[m]);
    return column(j)[i] = entry;
  }

  RV_KERNEL bool eliminate(Crew& crew, int first, int k, bool is_cholesky) const {
    const auto best = crew.total<Candidate>(k, n, [&](int i, Candidate& found) {
      found += {key_of(size_of(updated(i, k, first, k))), i};
    });
    if (!is_cholesky && best.row != k) {
      crew.each(first, first + panel, [&](int j) { exchange(column(j), k, best.row); });
      if (crew.leads()) pivots[k] = best.row;
      crew.sync();
    }
    const V pivot = column(k)[k];
    const V inverse = V(1) / pivot;
    if (!is_finite(pivot) || !is_finite(inverse) || (is_cholesky && !(real(pivot) > 0))) return false;
    crew.each(k + 1, n, [&](int i) {
      const V entry = column(k)[i];
      column(k)[i] = entry * inverse;
      if (is_cholesky) {
        column(i)[k] = conj(entry);
      } else if (i < first + panel) {
        updated(k, i, first, k);
      }
    });
    crew.sync();
    return true;
  }

  RV_KERNEL static void exchange(V* vector, int i, int j) {
    const V kept = vector[i];
    vector[i] = vector[j];
    vector[j] = kept;
  }

  RV_KERNEL void solve_lower(int first, V* vector) const {
    RV_ROLLED
    for (int k = first; k < first + panel; ++k) exchange(vector, k, pivots[k]);
    V y[panel];
    RV_UNROLL
    for (int k = 0; k < panel; ++k) y[k] = vector[first + k];
    RV_UNROLL
    for (int k = 0; k < panel; ++k) {
      const V* lower = column(first + k) + first;
      RV_UNROLL
      for (int i = k + 1; i < panel; ++i) subtract_product(y[i], lower[i], y[k]);
    }
    RV_UNROLL
    for (int k = 0; k < panel; ++k) vector[first + k] = y[k];
  }

  RV_KERNEL void solve_upper(int first, V* vector) const {
    V y[panel];
    RV_UNROLL
    for (int k = 0; k < panel; ++k) y[k] = vector[first + k];
    RV_UNROLL
    for (int k = panel - 1; k >= 0; --k) {
      const V* upper = column(first + k) + first;
      y[k] = y[k] * inverse_of(upper[k]);
      RV_UNROLL
      for (int i = 0; i < k; ++i) subtract_product(y[i], upper[i], y[k]);
    }
    RV_UNROLL
    for (int k = 0; k < panel; ++k) vector[first + k] = y[k];
  }

  /// Takes the panel's terms from those rows of `count` columns. A GPU's thread keeps a row of the panel for a strip
  /// of columns, and a warp's threads read the same entries of the strip.
  RV_KERNEL void update(Crew& crew, int first, Range rows, V* columns, int count, bool only_lower) const {
#ifdef RV_ON_GPU
    constexpr int strip = 32;
    const int height = rows.last - rows.first;
    crew.each(0, height * ((count + strip - 1) / strip), [&](int task) {
      const int i = rows.first + task % height;
      const int left = task / height * strip;
      const int right = lesser(lesser(left + strip, count), only_lower ? i - rows.first + 1 : count);
      if (left >= right) return;
      V lower[panel];
      RV_UNROLL
      for (int k = 0; k < panel; ++k) lower[k] = column(first + k)[i];
      RV_ROLLED
      for (int j = left; j < right; j += width) {
        V* target = columns + Index{j} * n;
        V sums[width];
        RV_UNROLL
        for (int v = 0; v < width; ++v) sums[v] = target[v * n + i];
        RV_UNROLL
        for (int v = 0; v < width; ++v) {
          const V* upper = static_cast<const V*>(__builtin_assume_aligned(target + v * n + first, 16));
          RV_UNROLL
          for (int k = 0; k < panel; ++k) subtract_product(sums[v], lower[k], upper[k]);
        }
        RV_UNROLL
        for (int v = 0; v < width; ++v) target[v * n + i] = sums[v];
      }
    });
#else
    const V* lower = column(first);
    for (int j = 0; j < count; ++j) {
      V* target = columns + Index{j} * n;
      V upper[panel];
      std::copy_n(target + first, panel, upper);
#pragma omp simd
      for (int i = rows.first + (only_lower ? j : 0); i < rows.last; ++i) {
        V sum = target[i];
        for (int k = 0; k < panel; ++k) subtract_product(sum, lower[k * n + i], upper[k]);
        target[i] = sum;
      }
    }
#endif
    crew.sync();
  }
};

}  // namespace resolvent::detail::batch
