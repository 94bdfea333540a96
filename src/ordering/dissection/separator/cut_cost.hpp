#pragma once

#include <cstdint>

#include "backend/portable.hpp"

namespace resolvent::detail::dissection {

/// The bits of a positive float, which order as the floats do. No sum is rounded, so no compiler can fuse
/// one, and all devices agree.
using CutCost = std::int32_t;
inline constexpr CutCost no_cut = INT32_MAX;

/// A cut's size × (1 + δ²), where δ = (one − other) / (one + other) is the imbalance of its sides. A cut
/// that leaves most of the whole on one side costs more than any that does not.
RV_KERNEL CutCost cut_cost(Index size, Index one, Index other, Index whole) {
  constexpr int unit = 256;
  constexpr Index heaviest_side_percent = 72;
  constexpr float penalty = 1e20F;
  const Index heavier = one > other ? one : other;
  const auto imbalance =
      static_cast<int>(static_cast<float>(unit * (one - other)) / static_cast<float>(one + other + 1));
  const float cost = 100 * heavier > heaviest_side_percent * whole
                         ? penalty * static_cast<float>(heavier)
                         : static_cast<float>(size) * static_cast<float>(unit * unit + imbalance * imbalance);
  CutCost bits = 0;
  memcpy(&bits, &cost, sizeof bits);
  return bits;
}

}  // namespace resolvent::detail::dissection
