#pragma once

// What LU's choice of pivots, and so its order, depends on. S is double or complex double.

#include <cmath>
#include <complex>
#include <limits>

#include "ordering/graph.hpp"
#include "ordering/matching.hpp"

namespace resolvent::detail::host {

/// The diagonal entry is the pivot, as the order intends, unless it is below this share of the largest.
inline constexpr double pivot_threshold = 0.1;

/// Such as a constraint on all the unknowns. As an early pivot it would fill all of U.
inline bool is_dense_row(PatternView pattern, Index row) {
  return static_cast<double>(columns_of(pattern, row).size()) > 10 * std::sqrt(pattern.rows());
}

/// The power of two nearest below each row's largest entry. Dividing by it is exact. A dense row is scaled
/// far smaller.
template <class S>
std::vector<double> row_scales(PatternView pattern, std::span<const S> values) {
  std::vector<double> scales(pattern.rows(), std::numeric_limits<double>::min());
  for_each_entry(pattern, [&](Index row, Index, Index k) {
    scales[row] = std::max({scales[row], std::abs(std::real(values[k])), std::abs(std::imag(values[k]))});
  });
  for (Index row = 0; row < pattern.rows(); ++row) {
    const int exponent = std::min(std::ilogb(scales[row]), 1023) + (is_dense_row(pattern, row) ? 30 : 0);
    scales[row] = std::ldexp(1.0, std::min(exponent, 1023));
  }
  return scales;
}

/// Whether at most 2% of A's diagonal entries are too small to be pivots. AMD then gives the least fill;
/// COLAMD's does not rely on that.
template <class S>
bool pivots_on_diagonal(PatternView pattern, std::span<const S> values, const std::vector<double>& scales) {
  std::vector<double> largest(pattern.rows());
  std::vector<double> diagonal(pattern.rows());
  for_each_entry(pattern, [&](Index row, Index column, Index k) {
    const double size = std::abs(values[k] / scales[row]);
    largest[column] = std::max(largest[column], size);
    if (row == column) diagonal[column] = size;
  });
  Index weak = 0;
  for (Index k = 0; k < pattern.rows(); ++k) weak += diagonal[k] < pivot_threshold * largest[k];
  return 50 * weak <= pattern.rows();
}

/// The nonzeros, since a stored zero would cause fill like any other entry. Eigen needs a structure of full
/// rank, so where theirs is not, the whole diagonal is added.
template <class S>
Pattern structure_to_factor(PatternView pattern, std::span<const S> values) {
  const auto structure = [&](bool with_diagonal) {
    Pattern kept{{0}, {}};
    for_each_entry(pattern, [&](Index row, LocalIndex column, Index k) {
      if (values[k] != S{} || (with_diagonal && row == column)) kept.columns.push_back(column);
      if (k + 1 == pattern.offsets[row + 1]) kept.offsets.push_back(std::ssize(kept.columns));
    });
    return kept;
  };
  Pattern nonzeros = structure(false);
  Pattern full = structure(true);
  const bool has_full_rank =
      nonzeros.columns.size() == full.columns.size() || has_perfect_matching(nonzeros.view());
  return has_full_rank ? std::move(nonzeros) : std::move(full);
}

}  // namespace resolvent::detail::host
