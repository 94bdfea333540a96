#pragma once

// The thresholds and formulas of the scaling. A shift is the exponent of a scale.

#include "factor/direct/symmetry.hpp"
#include "ordering/matching.hpp"

namespace resolvent::detail::host {

/// A scale beyond 2 to this power could overflow b or x.
inline constexpr int greatest_shift = 1000;
/// A diagonal entry is strong if no entry of its column is more than 2 to this power times as large.
inline constexpr int strong_within = 3;
/// Where more of the entries than this have a mirror image, reordering the rows would add more fill than
/// delayed pivots do.
inline constexpr double symmetric_from = 0.7;
/// A matched entry may be scaled to 2 to minus this power.
inline constexpr int matching_leeway = 2;

/// A matching's scales are not used if any has such a shift.
RV_KERNEL bool is_extreme(Index shift) { return shift > 500 || shift < -500; }

template <class S>
RV_KERNEL int exponent_of(S value) {
  const double size = magnitude(value);
  std::int64_t bits = 0;
  memcpy(&bits, &size, sizeof bits);
  return bits == 0 ? no_exponent : static_cast<int>(bits >> 52) - 1023;
}

RV_KERNEL int bounded_shift(int shift) {
  return shift > greatest_shift ? greatest_shift : shift < -greatest_shift ? -greatest_shift : shift;
}

/// The shift that brings an entry to about 1: that of its row for LU, and otherwise of its row and its
/// column.
RV_KERNEL int plain_shift(int exponent, Symmetry symmetry) {
  if (exponent == no_exponent) return 0;
  return bounded_shift(symmetry == Symmetry::none ? -exponent : -exponent >> 1);
}

/// A constraint on all the unknowns gathers a term from each, and would soon outweigh every pivot.
/// So its scale is lowered by 2 to this power.
RV_KERNEL int lightening(Index row_length, Index rows, Symmetry symmetry) {
  const auto length = static_cast<double>(row_length);
  const bool is_dense = length * length > 100 * static_cast<double>(rows);
  return is_dense && symmetry != Symmetry::definite ? exponent_of(length) : 0;
}

/// Whether two scaled entries that should match do not. The unit is what lightening has left of 1.
template <class S>
RV_KERNEL bool differs(S value, S other, double unit, double tolerance) {
  return magnitude(value - other) > tolerance * std::max(unit, magnitude(other));
}

}  // namespace resolvent::detail::host
