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

  /// How a panel's exchanges move the entries of a column. Each step has one.
  struct alignas(16) Move {
    int source;     ///< Of the entry that ends in the step's own row.
    int pivot;      ///< The row that the step exchanged with,
    int displaced;  ///< and the source of what ends there.
  };

  V* data;
  V* staged;  ///< A copy of the current panel, with n rows, which is in shared memory if it fits.
  Move* moves;
  int n;  ///< With the padding.

  RV_KERNEL V* column(int j) const { return data + Index{j} * n; }

  /// Returns false at a pivot that is zero, not finite, or for Cholesky not positive.
  RV_KERNEL bool factor(Crew& crew, int rows, bool is_cholesky) const {
    RV_ROLLED
    for (int first = 0; first < n; first += panel) {
      const int next = first + panel;
      crew.each(first, n, [&](int i) {
        moves[i] = {i, i, i};
        copy_row(column(first) + i, staged + i);
      });
      crew.sync();
      RV_ROLLED
      for (int k = first; k < lesser(next, rows); ++k) {
        if (!eliminate(crew, first, k, is_cholesky)) return false;
      }
      crew.each(first, next, [&](int k) { moves[k].displaced = moves[moves[k].pivot].source; });
      crew.each(first, n, [&](int i) { copy_row(staged + i, column(first) + i); });
      crew.sync();
      crew.each(next, n, [&](int j) { is_cholesky ? mirror_row(first, j) : solve_lower(first, column(j)); });
      crew.sync();
      update(crew, first, {next, n}, column(next), n - next, is_cholesky);
    }
    return true;
  }

  /// In place, for `width` vectors of n entries.
  RV_KERNEL void solve(Crew& crew, V* vectors) const {
    RV_ROLLED
    for (int turn = 0; turn < 2 * n; turn += panel) {
      const bool is_forward = turn < n;
      const int first = is_forward ? turn : 2 * n - panel - turn;
      crew.each(0, panel * panel, [&](int k) {
        const int place = k / panel * n + first + k % panel;
        staged[place] = column(first)[place];
      });
      crew.sync();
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

  RV_KERNEL void copy_row(const V* source, V* target) const {
    V entries[panel];
    RV_UNROLL
    for (int k = 0; k < panel; ++k) entries[k] = source[k * n];
    RV_UNROLL
    for (int k = 0; k < panel; ++k) target[k * n] = entries[k];
  }

  /// Takes from row i of the panel's column j the terms of its first `steps` columns.
  RV_KERNEL V updated(int first, int i, int j, int steps) const {
    V entry = staged[j * n + i];
    RV_UNROLL_BY_4
    for (int m = 0; m < steps; ++m) subtract_product(entry, staged[m * n + i], staged[j * n + first + m]);
    return staged[j * n + i] = entry;
  }

  RV_KERNEL bool eliminate(Crew& crew, int first, int k, bool is_cholesky) const {
    const int step = k - first;
    const auto best = crew.total<Candidate>(k, n, [&](int i, Candidate& found) {
      found += {key_of_size(updated(first, i, step, step)), i};
    });
    if (!is_cholesky && best.row != k) {
      crew.each(0, panel, [&](int j) { exchange(staged[j * n + k], staged[j * n + best.row]); });
      if (crew.leads()) {
        moves[k].pivot = best.row;
        exchange(moves[k].source, moves[best.row].source);
      }
      crew.sync();
    }
    V* own = staged + step * n;
    const V pivot = own[k];
    const V inverse = inverse_of(pivot);
    if (!is_finite(pivot) || !is_finite(inverse) || (is_cholesky && !(real(pivot) > 0))) return false;
    crew.each(k + 1, n, [&](int i) {
      const V entry = own[i];
      own[i] = entry * inverse;
      if (i >= first + panel) return;
      if (is_cholesky) {
        staged[(i - first) * n + k] = conj(entry);
      } else {
        updated(first, k, i - first, step);
      }
    });
    crew.sync();
    return true;
  }

  template <class Item>
  RV_KERNEL static void exchange(Item& a, Item& b) {
    const Item kept = a;
    a = b;
    b = kept;
  }

  /// U = D Lᴴ, in the panel's rows of column j.
  RV_KERNEL void mirror_row(int first, int j) const {
    RV_UNROLL_BY_4
    for (int k = 0; k < panel; ++k)
      column(j)[first + k] = conj(staged[k * n + j] * staged[k * n + first + k]);
  }

  RV_KERNEL void solve_lower(int first, V* vector) const {
    V y[panel];
    V displaced[panel];
    RV_UNROLL
    for (int k = 0; k < panel; ++k) {
      y[k] = vector[moves[first + k].source];
      displaced[k] = vector[moves[first + k].displaced];
    }
    RV_UNROLL
    for (int k = 0; k < panel; ++k) vector[moves[first + k].pivot] = displaced[k];
    RV_UNROLL
    for (int k = 0; k < panel; ++k) {
      const V* lower = staged + k * n + first;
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
      const V* upper = staged + k * n + first;
      y[k] = y[k] * inverse_of(upper[k]);
      RV_UNROLL
      for (int i = 0; i < k; ++i) subtract_product(y[i], upper[i], y[k]);
    }
    RV_UNROLL
    for (int k = 0; k < panel; ++k) vector[first + k] = y[k];
  }

  /// Takes the panel's terms from those rows of `count` columns. A GPU's thread keeps a row of the panel for
  /// a strip of columns, and a warp's threads read the same entries of the strip.
  RV_KERNEL void update(Crew& crew, int first, Range rows, V* columns, int count, bool only_lower) const {
#ifdef RV_GPU_COMPILER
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
      V ahead[width];
      RV_UNROLL
      for (int v = 0; v < width; ++v) ahead[v] = columns[(left + v) * n + i];
      RV_ROLLED
      for (int j = left; j < right; j += width) {
        V* target = columns + j * n;
        V sums[width];
        RV_UNROLL
        for (int v = 0; v < width; ++v) {
          sums[v] = ahead[v];
          if (j + width < right) ahead[v] = target[(width + v) * n + i];
        }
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
    for (int j = 0; j < count; ++j)
      update_column(first, {rows.first + (only_lower ? j : 0), rows.last}, columns + j * n);
#endif
    crew.sync();
  }

#ifndef RV_GPU_COMPILER
  RV_HOT __attribute__((noinline)) void update_column(int first, Range rows, V* target) const {
    const V* lower = column(first);
    const Index stride = n;
    V upper[panel];
    std::copy_n(target + first, panel, upper);
#pragma omp simd
    for (Index i = rows.first; i < rows.last; ++i) {
      V sum = target[i];
      for (int k = 0; k < panel; ++k) subtract_product(sum, lower[k * stride + i], upper[k]);
      target[i] = sum;
    }
  }
#endif
};

}  // namespace resolvent::detail::batch
