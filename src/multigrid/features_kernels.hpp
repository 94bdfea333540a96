#pragma once

// One pass over the finest matrix's diagonal, which also samples its rows.

#include "multigrid/features.hpp"
#include "operator/dense_constraints.hpp"
#include "vector/reductions.hpp"

namespace resolvent::detail {

/// Of the diagonal entries that are not zero.
struct ExponentRange {
  int least = std::numeric_limits<int>::max();
  int greatest = std::numeric_limits<int>::min();
  FirstIndex not_finite;

  RV_KERNEL ExponentRange& operator+=(const ExponentRange& other) {
    least = other.least < least ? other.least : least;
    greatest = other.greatest > greatest ? other.greatest : greatest;
    not_finite += other.not_finite;
    return *this;
  }
};

/// Those before `sampled` count among all rows, and the rest among those sampled.
struct RowCounts {
  enum Count {
    dense,
    zero_diagonal,
    dense_constraint,
    sampled,
    positive,
    uneven,
    negative,
    far_negative,
    of_a_solid,
    all
  };

  ExponentRange range;
  Sums<int, all> counts;

  RV_KERNEL RowCounts& operator+=(const RowCounts& other) {
    range += other.range;
    counts += other.counts;
    return *this;
  }

  MatrixFeatures features(Index rows) const {
    const auto exceeds = [&](Count count, double share) { return counts[count] > share * counts[sampled]; };
    const Index few_rows = 6 + rows / 2000;  // It takes six constraints to hold a solid.
    const bool has_negative_sums = exceeds(negative, 0.15) || exceeds(far_negative, 0.001);
    const int constraints = counts[dense_constraint];
    constexpr int modes_in_a_plane = 3;
    return {.has_positive_couplings = exceeds(positive, 0.05) && !has_negative_sums,
            .has_dense_rows = counts[dense] > 0 && counts[dense] <= few_rows,
            .has_uneven_fields = exceeds(uneven, 0.5),
            .has_negative_sums = has_negative_sums,
            .has_wide_range = Index{range.greatest} - range.least > 16,
            .has_constraints_of_a_solid = constraints >= modes_in_a_plane &&
                                          constraints <= most_dense_constraints &&
                                          constraints == counts[zero_diagonal] && exceeds(of_a_solid, 0.5)};
  }
};

template <class V>
struct CountRows {
  static constexpr int occupancy = 2;
  static constexpr Index longest_sampled = 256;
  using Sum = RowCounts;

  Csr<V> matrix;
  const V* diagonal;
  int block;
  int stride;
  Index longest_sparse;
  const int* column_lengths;  ///< Within the sampled rows.

  RV_KERNEL void operator()(Index row, Sum& sum) const {
    const double size = modulus(widen(diagonal[row]));
    const bool is_usable = size > 0 && is_finite(size);
    sum.range.not_finite.note(row, !is_finite(size));
    if (is_usable) sum.range += {std::ilogb(size), std::ilogb(size), {}};
    const Index length = matrix.length(row);
    sum.counts[Sum::dense] += length > longest_sparse || column_lengths[row] > longest_sparse ? 1 : 0;
    sum.counts[Sum::zero_diagonal] += size == 0 ? 1 : 0;
    sum.counts[Sum::dense_constraint] += size == 0 && length > longest_sparse ? 1 : 0;
    if (is_usable && static_cast<int>(row) % stride == 0 && length <= longest_sampled) {
      sample(static_cast<int>(row), size, sum.counts);
      sum.counts[Sum::of_a_solid] += suits_a_solid(static_cast<int>(row), size) ? 1 : 0;
    }
  }

  /// Whether the row resists no translation along its own axis, with two or with three unknowns a node.
  RV_KERNEL bool suits_a_solid(int row, double size) const {
    Wide<V> in_a_plane{};
    Wide<V> in_space{};
    for (Index k = matrix.begin(row), end = matrix.end(row); k < end; ++k) {
      const int column = matrix.columns[k];
      if (column >= matrix.rows || diagonal[column] == V{}) continue;
      if ((column - row) % 2 == 0) in_a_plane += widen(matrix.values[k]);
      if ((column - row) % 3 == 0) in_space += widen(matrix.values[k]);
    }
    constexpr double negligible = 0.01;
    return std::fmin(modulus(in_a_plane), modulus(in_space)) < negligible * size;
  }

  /// It looks at aᵢⱼ / aᵢᵢ, for the j of the row's own field that are not dense.
  RV_KERNEL void sample(int row, double size, Sums<int, RowCounts::all>& counts) const {
    const int field = row % block;
    const Wide<V> sign = conj(widen(diagonal[row])) / size;
    double total = 1;
    double highest = 0;
    double lowest = 0;
    for (Index k = matrix.begin(row), end = matrix.end(row); k < end; ++k) {
      const double ratio = real(sign * widen(matrix.values[k])) / size;
      if (matrix.columns[k] == row || matrix.columns[k] % block != field) continue;
      if (matrix.length(matrix.columns[k]) > longest_sparse) continue;
      total += ratio;
      highest = std::fmax(highest, ratio);
      lowest = std::fmin(lowest, ratio);
    }
    double spread = 1;
    for (int other = row - field; other < row - field + block; ++other) {
      const double ratio = modulus(widen(diagonal[other])) / size;
      if (ratio > 0) spread = std::fmax(spread, std::fmax(ratio, 1 / ratio));
    }
    constexpr double nearly_zero = 0.1;
    constexpr double far_below_zero = -4;
    constexpr double large_coupling = 0.3;
    constexpr double wide_spread = 16;
    counts[Sum::sampled] += 1;
    counts[Sum::positive] += std::abs(total) < nearly_zero && highest > -large_coupling * lowest ? 1 : 0;
    counts[Sum::uneven] += spread > wide_spread ? 1 : 0;
    counts[Sum::negative] += total < -nearly_zero ? 1 : 0;
    counts[Sum::far_negative] += total < far_below_zero ? 1 : 0;
  }
};

}  // namespace resolvent::detail
