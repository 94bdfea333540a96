#pragma once

// A row's sign is a number that is positive, negative or zero. The rarer sign marks the constraints.

#include "sparse/csr.hpp"

namespace resolvent::detail {

/// Counts the rows whose sum is more than a share of their 1-norm.
template <class V>
struct CountRowsWithSum {
  using Sum = Index;
  Csr<V> local;
  Csr<V> off_rank;
  double share;

  RV_KERNEL static void add(const Csr<V>& block, Index row, Wide<V>& sum, double& size) {
    if (block.entries == 0) return;
    for (Index k = block.begin(row); k < block.end(row); ++k) {
      sum += widen(block.values[k]);
      size += modulus(block.values[k]);
    }
  }

  RV_KERNEL void operator()(Index row, Sum& count) const {
    Wide<V> sum{};
    double size = 0;
    add(local, row, sum, size);
    add(off_rank, row, sum, size);
    count += modulus(sum) <= share * size ? 0 : 1;
  }
};

/// An entry on the imaginary axis has the sign of its imaginary part.
template <class V>
struct SignOfEntry {
  const V* diagonal;

  RV_KERNEL double operator()(Index row) const {
    return real(diagonal[row]) != 0 ? real(diagonal[row]) : imag(diagonal[row]);
  }
};

struct SignCounts {
  Index positive = 0;
  Index negative = 0;
  Index zero = 0;

  RV_KERNEL SignCounts& operator+=(const SignCounts& other) {
    positive += other.positive;
    negative += other.negative;
    zero += other.zero;
    return *this;
  }
  double rarer() const { return positive < negative ? 1 : -1; }
};

struct CountSigns {
  using Sum = SignCounts;
  const double* signs;

  RV_KERNEL void operator()(Index row, Sum& sum) const {
    sum += {signs[row] > 0 ? 1 : 0, signs[row] < 0 ? 1 : 0, signs[row] == 0 ? 1 : 0};
  }
};

struct LabelBySign {
  const double* signs;
  double marked;  ///< 1, −1, or 0 for neither.
  bool marks_zero;

  RV_KERNEL int operator()(Index row) const {
    return signs[row] * marked > 0 || (marks_zero && signs[row] == 0) ? 1 : 0;
  }
};

/// A − Aᴴ and A + Aᴴ on one pattern, with A's diagonal for each column.
template <class V>
struct SkewAndHermitian {
  Csr<V> skew;
  const V* hermitian;
  const V* diagonal;

  /// What scales entry k to a diagonal of 1.
  RV_KERNEL double scale(Index row, Index k) const {
    return 1 /
           (std::sqrt(modulus(widen(diagonal[row]))) * std::sqrt(modulus(widen(diagonal[skew.columns[k]]))));
  }
};

/// Σⱼ wᵢⱼ log |aᵢᵢ / aⱼⱼ|, where wᵢⱼ is positive only if aᵢⱼ and aⱼᵢ have opposite signs.
template <class V>
struct CompareAcrossSkew {
  SkewAndHermitian<V> parts;

  RV_KERNEL double operator()(Index row) const {
    double sum = 0;
    for (Index k = parts.skew.offsets[row]; k < parts.skew.offsets[row + 1]; ++k) {
      const double excess = modulus(widen(parts.skew.values[k])) - modulus(widen(parts.hermitian[k]));
      if (excess <= 0) continue;
      const double ratio =
          modulus(widen(parts.diagonal[row])) / modulus(widen(parts.diagonal[parts.skew.columns[k]]));
      sum += excess * parts.scale(row, k) * std::log(ratio);
    }
    return sum;
  }
};

/// The sizes of the skew and of the Hermitian part, over the entries that join rows of opposite signs.
template <class V>
struct MeasureCrossing {
  using Sum = Sums<double, 2>;
  SkewAndHermitian<V> parts;
  const double* signs;

  RV_KERNEL void operator()(Index row, Sum& sum) const {
    for (Index k = parts.skew.offsets[row]; k < parts.skew.offsets[row + 1]; ++k) {
      if (signs[row] * signs[parts.skew.columns[k]] >= 0) continue;
      sum[0] += parts.scale(row, k) * modulus(widen(parts.skew.values[k]));
      sum[1] += parts.scale(row, k) * modulus(widen(parts.hermitian[k]));
    }
  }
};

}  // namespace resolvent::detail
