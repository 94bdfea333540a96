#pragma once

// Threshold pivoting: how much a pivot would let the entries grow, and how much is allowed.

#include <exception>

#include "factor/direct/symmetry.hpp"

namespace resolvent::detail::host {

/// The first pivot whose entries of L keep to `good` is taken, and else the best, unless those exceed `most`.
struct PivotBounds {
  double good;
  double most;
  double entry;  ///< Of a front. A larger one ends the elimination with EntriesHaveGrown.
};

struct EntriesHaveGrown : std::exception {};

enum class PivotFailure : std::uint8_t { none, zero_pivot, sign_change, zero_column, overflow };

inline constexpr double unbounded = std::numeric_limits<double>::infinity();

/// Calls `eliminate(bounds)`. The scaled entries start at about 1. Lenient pivots seldom let them grow, but
/// when they do it is exponentially, and then it starts again.
template <class Eliminate>
void eliminate_within_bounds(Eliminate eliminate) {
  constexpr PivotBounds lenient{.good = 10, .most = 100, .entry = 1e5};
  constexpr PivotBounds strict{.good = 2, .most = 3, .entry = unbounded};
  try {
    eliminate(lenient);
  } catch (const EntriesHaveGrown&) {
    eliminate(strict);
  }
}

template <class S>
RV_KERNEL double growth_of_single(S pivot, double largest) {
  return is_finite(S{1} / pivot) ? largest / magnitude(pivot) : unbounded;
}

/// Duff and Reid's test of the pivot [a b'; b c], for the largest other entries of its two columns. A
/// determinant that has lost digits is refused.
template <class S>
RV_KERNEL double growth_of_double(S a, S b, S b_mirrored, S c, double first_largest, double second_largest) {
  const S determinant = a * c - b * b_mirrored;
  const double size = magnitude(determinant);
  if (!is_finite(S{1} / determinant) || 2 * size < std::max(magnitude(a * c), magnitude(b * b_mirrored)))
    return unbounded;
  return std::max(magnitude(c) * first_largest + magnitude(b) * second_largest,
                  magnitude(b) * first_largest + magnitude(a) * second_largest) /
         size;
}

enum class SymmetricPivot : std::uint8_t { none, candidate, partner, both };

/// Chooses by the growth that each would allow: the candidate, the fully summed row that it is most strongly
/// coupled to, or the two together.
RV_KERNEL SymmetricPivot choose_pivot(const PivotBounds& bounds, double candidate, double partner,
                                      double both) {
  if (partner > bounds.good && both < std::min(candidate, partner) && both <= bounds.most)
    return SymmetricPivot::both;
  if (partner < candidate) return partner <= bounds.most ? SymmetricPivot::partner : SymmetricPivot::none;
  return candidate <= bounds.most ? SymmetricPivot::candidate : SymmetricPivot::none;
}

}  // namespace resolvent::detail::host
