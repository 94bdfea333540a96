#pragma once

#include <optional>

#include "operator/factor_watch.hpp"
#include "ordering/pattern.hpp"

namespace resolvent::detail::host {

/// The exponent of an entry that is zero, and so cannot be matched.
inline constexpr int no_exponent = -(1 << 20);

/// An entry in each row and each column, with the greatest sum of exponents. Scaled by 2 to the power of its
/// row's and its column's shift, no entry has an exponent above 0, and no matched entry has one below
/// −leeway.
struct Matching {
  std::vector<LocalIndex> rows;  ///< Of each column.
  std::vector<Index> row_shifts;
  std::vector<Index> column_shifts;
  /// If the matrix is singular whatever its nonzero values, a row that is left over. The rest is then void.
  std::optional<LocalIndex> unmatched_row;
};

/// `exponents` holds each entry's binary exponent. With no leeway, two entries that are nearly equal but for
/// their exponents could double the scales at every step across a mesh.
Matching heaviest_matching(PatternView pattern, std::span<const int> exponents, Index leeway,
                           const FactorWatch& watch = {});

/// The same, from a matching whose free columns have the row −1. Its shifts leave no entry an exponent above
/// 0, and no matched entry one below.
Matching completed_matching(PatternView pattern, std::span<const int> exponents, Matching start, Index leeway,
                            const FactorWatch& watch = {});

}  // namespace resolvent::detail::host
