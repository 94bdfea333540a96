#pragma once

#include "ordering/pattern.hpp"

namespace resolvent::detail::host {

/// A ≈ (D + L) D⁻¹ (D + U), stored as the one matrix D + L + U. Entry (i, j) belongs to L if j is
/// eliminated before i, and to U if after.
template <class T>
struct Factors {
  Pattern pattern;
  std::vector<T> values;
  Order order;
  /// Row i stands for row origins[i] of A. Empty if no rows were exchanged.
  std::vector<LocalIndex> origins{};
};

}  // namespace resolvent::detail::host
