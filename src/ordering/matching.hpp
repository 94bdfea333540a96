#pragma once

#include <optional>

#include "operator/factor_watch.hpp"
#include "ordering/pattern.hpp"

namespace resolvent::detail::host {

/// The exponent of an entry that is zero, and so cannot be matched.
inline constexpr int no_exponent = -(1 << 20);

/// The exponents of the rows' scales and of the columns'.
struct MatchingShifts {
  std::vector<int> rows;
  std::vector<int> columns;
};

/// At most one entry in each row and each column. Once it is scaled, no entry has an exponent above 0.
struct Matching {
  std::vector<LocalIndex> rows;  ///< Of each column, or −1.
  MatchingShifts shifts;
  /// If the matrix is singular whatever its nonzero values, a row that is left over. The rest is then void.
  std::optional<LocalIndex> unmatched_row{};
};

/// Matches the rows that are still free, for the greatest sum of `exponents`, which holds each entry's. The
/// start's matched entries are scaled to the exponent 0. The result's are scaled to no less than −leeway, by
/// shifts as near to the plain ones as that allows. With no leeway, two entries that are nearly equal but for
/// their exponents could double the scales at every step across a mesh.
Matching completed_matching(PatternView pattern, std::span<const int> exponents, const Matching& start,
                            const MatchingShifts& plain, int leeway, const FactorWatch& watch = {});

}  // namespace resolvent::detail::host
