#pragma once

#include "sparse/csr.hpp"

namespace resolvent::detail {

/// Counts from each row's length and diagonal entry, and from the first entries of every `stride`th row.
template <class V>
struct SurveyRows {
  static constexpr int occupancy = 2;
  static constexpr Index entries_read = 64;
  enum Total { squared_lengths, positive, negative, zero, sampled, weak, negative_minors };
  using Sum = Sums<double, 7>;

  Csr<V> matrix;
  const V* diagonal;  ///< Null if the matrix is not square.
  int stride;

  RV_KERNEL void operator()(Index row, Sum& totals) const {
    const auto length = static_cast<double>(matrix.length(row));
    totals[squared_lengths] += length * length;
    if (diagonal == nullptr) return;
    const V own = diagonal[row];
    const bool is_real = std::abs(imag(own)) <= 16 * epsilon<V> * std::abs(real(own));
    totals[positive] += is_real && real(own) > 0 ? 1 : 0;
    totals[negative] += is_real && real(own) < 0 ? 1 : 0;
    totals[zero] += own == V{} ? 1 : 0;
    if (static_cast<int>(row) % stride == 0) sample(row, modulus(widen(own)), totals);
  }

  /// A row is weak only if it stays so when A is scaled symmetrically to a unit diagonal.
  RV_KERNEL void sample(Index row, double own, Sum& totals) const {
    constexpr double far = 8;
    double plain = 0;
    double balanced = 0;
    const double root = std::sqrt(own);
    const Index first = matrix.begin(row);
    for (Index k = first, end = std::min(matrix.end(row), first + entries_read); k < end; ++k) {
      const double size = modulus(widen(matrix.values[k]));
      if (matrix.columns[k] == row || size == 0) continue;
      const double coupling = size / (root * std::sqrt(modulus(widen(diagonal[matrix.columns[k]]))));
      plain += size;
      balanced += coupling;
      totals[negative_minors] += coupling > 1.001 ? 1 : 0;
    }
    totals[sampled] += 1;
    totals[weak] += own == 0 || (plain > far * own && balanced > far) ? 1 : 0;
  }
};

}  // namespace resolvent::detail
