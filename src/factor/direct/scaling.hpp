#pragma once

// Scales a matrix, and may reorder its rows, so that good pivots lie on or near its diagonal.

#include <algorithm>
#include <optional>

#include "factor/direct/scaling_rules.hpp"
#include "operator/factor_watch.hpp"
#include "ordering/pattern.hpp"

namespace resolvent::detail::host {

template <class S>
std::vector<int> exponents_of(const std::vector<S>& values) {
  std::vector<int> exponents(values.size());
  std::ranges::transform(values, exponents.begin(), exponent_of<S>);
  return exponents;
}

/// B = P R A C. The diagonal matrices R and C hold powers of two, and are equal unless the factors are LU.
template <class S>
struct ScaledMatrix {
  std::vector<S> values;
  std::vector<double> row_scales;  ///< By the rows of A.
  std::vector<double> column_scales;
  /// Row i of B is row origins[i] of A. Both are empty if P = I, when B has the pattern of A.
  std::vector<LocalIndex> origins;
  Pattern pattern;
  /// Of a symmetric matrix: the other unknown of a likely 2 × 2 pivot, or the unknown itself. Empty if there
  /// are none.
  std::vector<LocalIndex> partners;
  /// A row or a column that shows A to be singular, whatever its nonzero values.
  std::optional<LocalIndex> spare_row;
  std::optional<LocalIndex> empty_column;

  PatternView pattern_for(PatternView of_a) const { return origins.empty() ? of_a : pattern.view(); }
};

/// The values must be finite. If they are scaled already, only dense rows and columns are scaled further.
template <class S>
ScaledMatrix<S> scale_for_pivoting(PatternView pattern, std::vector<S> values, Symmetry symmetry,
                                   const FactorWatch& watch = {}, bool is_scaled = false);

/// The first row of a scaled matrix that differs from its column by more than the tolerance.
template <class S>
std::optional<LocalIndex> first_asymmetry(PatternView pattern, std::span<const S> values, Symmetry symmetry,
                                          double tolerance, std::vector<Index>& work);

/// Throws InputError.
[[noreturn]] void refuse_asymmetry(Symmetry symmetry, Index row);

/// Throws FactorisationError if either is given.
void refuse_if_singular(Symmetry symmetry, std::optional<LocalIndex> empty_column,
                        std::optional<LocalIndex> spare_row);

}  // namespace resolvent::detail::host
