#pragma once

// The kernels around the vendors' factorisations: the checks before and after, and the D of L D Lᵀ.

#include <atomic>

#include "dense/line_sums.hpp"
#include "dense/panel.hpp"
#include "vector/reductions.hpp"

namespace resolvent::detail {

/// A copy that raises a flag if an entry is not finite.
template <class V>
struct CheckedEntry {
  Panel<const V> a;
  int* not_finite;

  RV_KERNEL V operator()(Index i, Index j) const { return a(i, j); }

  RV_KERNEL void inspect(V value) const {
#ifdef RV_ON_GPU
    if (!is_finite(value)) *not_finite = 1;
#else
    if (!is_finite(value)) std::atomic_ref(*not_finite).store(1, std::memory_order_relaxed);
#endif
  }
};

/// By its position in column-major order.
template <class V>
struct FirstNotFinite {
  using Sum = FirstIndex;
  Panel<const V> a;
  bool lower_triangle;

  RV_KERNEL void operator()(Index position, Sum& first) const {
    const Index i = position % a.rows;
    const Index j = position / a.rows;
    first.note(position, (i >= j || !lower_triangle) && !is_finite(a(i, j)));
  }
};

/// Within √2 of the modulus, and cheap.
template <class V>
RV_KERNEL double magnitude(V value) {
  const double re = std::abs(real(value));
  const double im = std::abs(imag(value));
  return re < im ? im : re;
}

/// A pivot is a difference of terms. One below this fraction of their magnitudes is only their rounding
/// error. The test does not depend on how rows and columns are scaled.
template <class V>
inline constexpr double pivot_noise = 4 * epsilon<V>;

template <class V>
struct Pivot {
  V value;
  double noise;
};

struct BadPivots {
  FirstIndex lost;
  FirstIndex overflowed;

  RV_KERNEL BadPivots& operator+=(const BadPivots& other) {
    lost += other.lost;
    overflowed += other.overflowed;
    return *this;
  }
};

/// `pivots(k)` gives pivot k and its noise. A subnormal pivot is lost too, since its reciprocal can overflow.
template <class Pivots>
struct FindBadPivots {
  using Sum = BadPivots;
  static constexpr int occupancy = 2;
  Pivots pivots;

  RV_KERNEL void operator()(Index k, Sum& bad) const {
    const auto [value, noise] = pivots(k);
    const double size = magnitude(value);
    bad.overflowed.note(k, !is_finite(value) || !std::isfinite(noise));
    bad.lost.note(k, size <= noise || size < std::numeric_limits<decltype(real(value))>::min());
  }
};

/// u(k, k) = a(k, k) − Σ l(k, j) u(j, k)
template <class V>
struct LuNoise {
  using Sum = double;
  Panel<const V> lu;

  RV_KERNEL double operator()(Index k, Index j) const {
    return pivot_noise<V> * magnitude(lu(k, j)) * magnitude(lu(j, k));
  }
};

template <class V>
struct LuPivots {
  Panel<const V> lu;
  LineSums<double> noise;
  RV_KERNEL Pivot<V> operator()(Index k) const { return {lu(k, k), noise(k)}; }
};

/// l(k, k)² = a(k, k) − Σ |l(k, j)|², and that sum is at most a(k, k).
template <class V>
struct CholeskyPivots {
  Panel<const V> l;
  const V* diagonal_of_a;

  RV_KERNEL Pivot<V> operator()(Index k) const {
    return {l(k, k), std::sqrt(pivot_noise<V> * magnitude(diagonal_of_a[k]))};
  }
};

/// r(k, k) is what the reflections leave of a column, whose norm they keep.
template <class V>
struct QrPivots {
  Panel<const V> r;
  LineSums<SumOfSquares> above_diagonal;

  RV_KERNEL Pivot<V> operator()(Index k) const {
    return {r(k, k), pivot_noise<V> * std::sqrt(static_cast<double>(r.rows)) * above_diagonal(k).root()};
  }
};

/// L below the diagonal of a matrix, and D's diagonal on it. D has a 2 × 2 block from k where its subdiagonal
/// entry k is not zero.
template <class V>
struct LdltParts {
  Panel<const V> ld;
  const V* subdiagonal;

  RV_KERNEL bool starts_pair(Index k) const { return subdiagonal[k] != V{}; }
  RV_KERNEL bool ends_pair(Index k) const { return k > 0 && starts_pair(k - 1); }
};

inline constexpr Index first_of_pair = -1;

/// sytrf leaves each column of L as it was when it was found. This applies the later interchanges to it, and
/// moves D's subdiagonal out, so that L is an ordinary triangle.
template <class V>
struct UntangleColumn {
  Panel<V> ld;
  const Index* partners;  ///< The row that each row was swapped with, or first_of_pair.
  V* subdiagonal;

  RV_KERNEL void operator()(Index j) const {
    const bool is_pair = partners[j] == first_of_pair;
    subdiagonal[j] = is_pair ? ld(j + 1, j) : V{};
    if (is_pair) ld(j + 1, j) = V{};
    for (Index i = is_pair ? j + 2 : j + 1; i < ld.rows; ++i) {
      if (partners[i] <= i) continue;
      const V value = ld(i, j);
      ld(i, j) = ld(partners[i], j);
      ld(partners[i], j) = value;
    }
  }
};

/// d(i, k) = a(i, k) − Σ l(i, j) d(j, j′) l(k, j′), where (i, k) is the entry that dominates its block of D.
template <class V>
struct LdltNoise {
  using Sum = double;
  LdltParts<V> parts;

  RV_KERNEL double operator()(Index k, Index j) const {
    const Panel<const V>& ld = parts.ld;
    double d_times_l = magnitude(ld(j, j)) * magnitude(ld(k, j));
    if (parts.starts_pair(j)) d_times_l += magnitude(parts.subdiagonal[j]) * magnitude(ld(k, j + 1));
    if (parts.ends_pair(j)) d_times_l += magnitude(parts.subdiagonal[j - 1]) * magnitude(ld(k, j - 1));
    return pivot_noise<V> * magnitude(ld(parts.starts_pair(k) ? k + 1 : k, j)) * d_times_l;
  }
};

template <class V>
struct LdltPivots {
  LdltParts<V> parts;
  LineSums<double> noise;

  RV_KERNEL Pivot<V> operator()(Index k) const {
    if (parts.ends_pair(k)) --k;
    return {parts.starts_pair(k) ? parts.subdiagonal[k] : parts.ld(k, k), noise(k)};
  }
};

/// b = D⁻¹ b, for one entry of b or the two of a pair.
template <class V>
struct DivideByBlock {
  static constexpr int occupancy = 2;
  LdltParts<V> parts;
  Panel<V> b;

  RV_KERNEL void operator()(Index position) const {
    const Index k = position % b.rows;
    V* x = &b(k, position / b.rows);
    if (parts.starts_pair(k)) {
      // Cramer's rule, with the block scaled to [p 1; 1 q]. The pivoting keeps p q well below 1.
      const V scale = parts.subdiagonal[k];
      const V p = parts.ld(k, k) / scale;
      const V q = parts.ld(k + 1, k + 1) / scale;
      const V first = x[0] / scale;
      const V second = x[1] / scale;
      const V determinant = p * q - V{1};
      x[0] = (q * first - second) / determinant;
      x[1] = (p * second - first) / determinant;
    } else if (!parts.ends_pair(k)) {
      x[0] = x[0] / parts.ld(k, k);
    }
  }
};

}  // namespace resolvent::detail
