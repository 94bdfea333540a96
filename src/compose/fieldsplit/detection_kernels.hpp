#pragma once

// A row's sign is a number that is positive, negative or zero. The rarer sign marks the constraints.

#include "sparse/csr.hpp"

namespace resolvent::detail {

/// A rank's rows of one block.
template <class V>
struct BlockRows {
  struct Totals {
    Wide<V> sum{};
    double norm = 0;  ///< The 1-norm.
    int nonzeros = 0;
  };

  Csr<V> local;
  Csr<V> off_rank;

  RV_KERNEL Totals operator[](Index row) const {
    Totals totals;
    add(local, row, totals);
    add(off_rank, row, totals);
    return totals;
  }

  RV_KERNEL static void add(const Csr<V>& block, Index row, Totals& totals) {
    if (block.entries == 0) return;
    for (Index k = block.begin(row); k < block.end(row); ++k) {
      totals.sum += widen(block.values[k]);
      totals.norm += modulus(widen(block.values[k]));
      totals.nonzeros += block.values[k] != V{} ? 1 : 0;
    }
  }
};

/// Counts the rows whose sum is more than a share of their 1-norm.
template <class V>
struct CountRowsWithSum {
  using Sum = Index;
  BlockRows<V> rows;
  double share;

  RV_KERNEL void operator()(Index row, Sum& count) const {
    const auto [sum, norm, nonzeros] = rows[row];
    count += modulus(sum) <= share * norm ? 0 : 1;
  }
};

/// A row i of A₀₁ or of A₁₀ᴴ weighs ‖row‖ / √|aᵢᵢ|, which is the root of its part in the Schur complement. A
/// row of A that has only its diagonal entry has no part in that.
template <class V>
struct WeighCouplings {
  struct Sum {
    Highest<double> heaviest_with_sum;
    Index coupled = 0;
    Index heavy = 0;
    Index joining = 0;             ///< Rows with several entries.
    Index unlike_differences = 0;  ///< Those of them whose entries are far from cancelling.

    RV_KERNEL Sum& operator+=(const Sum& other) {
      heaviest_with_sum += other.heaviest_with_sum;
      coupled += other.coupled;
      heavy += other.heavy;
      joining += other.joining;
      unlike_differences += other.unlike_differences;
      return *this;
    }
  };

  BlockRows<V> coupling;
  BlockRows<V> leading;
  BlockRows<V> upper_right;
  const V* diagonal;
  double share;  ///< Of its 1-norm, above which a row has a sum. Only the other rows are counted.
  double least_heavy = 0;

  RV_KERNEL void operator()(Index row, Sum& totals) const {
    const auto [sum, norm, nonzeros] = coupling[row];
    if (norm == 0) return;
    constexpr double share_of_a_difference = 0.25;
    totals.joining += nonzeros > 1 ? 1 : 0;
    totals.unlike_differences += nonzeros > 1 && modulus(sum) > share_of_a_difference * norm ? 1 : 0;
    const double pivot = modulus(widen(diagonal[row]));
    const double weight = norm / std::sqrt(pivot);
    if (modulus(sum) <= share * norm) {
      totals += {.coupled = 1, .heavy = weight > least_heavy ? 1 : 0};
    } else if (!is_finite(weight)) {
      totals.heaviest_with_sum += {std::numeric_limits<double>::infinity()};
    } else if (upper_right[row].norm > 0 || leading[row].norm > pivot) {
      totals.heaviest_with_sum += {weight};
    }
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
