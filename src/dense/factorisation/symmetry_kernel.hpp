#pragma once

#include "dense/factorisation/factor_kernels.hpp"

namespace resolvent::detail {

/// Compares each entry below the diagonal with its image above, by their position in column-major order.
template <class V>
struct CompareTriangles {
  /// Sums over i > j of |l|, |Re(l − u)|, |Im(l − u)| and |Im(l + u)|, with l = a(i, j) and u = a(j, i); and
  /// over the diagonal of |Re a(i, i)| and |Im a(i, i)|.
  enum Term { size, real_gap, symmetric_gap, hermitian_gap, real_diagonal, imaginary_diagonal, terms };
  using Sum = Sums<double, terms>;
  static constexpr int occupancy = 2;
  Panel<const V> a;

  RV_KERNEL void operator()(Index position, Sum& sum) const {
    const Index i = position % a.rows;
    const Index j = position / a.rows;
    if (i < j) return;
    const V lower = a(i, j);
    if (i == j) {
      sum[real_diagonal] += std::abs(real(lower));
      sum[imaginary_diagonal] += std::abs(imag(lower));
      return;
    }
    const V upper = a(j, i);
    sum[size] += magnitude(lower);
    sum[real_gap] += std::abs(real(lower) - real(upper));
    sum[symmetric_gap] += std::abs(imag(lower) - imag(upper));
    sum[hermitian_gap] += std::abs(imag(lower) + imag(upper));
  }
};

}  // namespace resolvent::detail
