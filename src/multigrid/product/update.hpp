#pragma once

#include "vector/operator.hpp"

namespace resolvent::detail {

/// One step of a cycle. With t = b ± A x, it stores t, or u + ω W t, or both. What is not wanted is null.
///
///   smooth     x' = x + ω W (b − A x)
///   residual   r = b − A x
///   restrict   b' = R r, and the first smoothing step from zero, x' = ω W b'
///   prolong    x' = x + P x_coarse
template <class V>
struct Update {
  Columns<const V> b{};
  RealOf<V> sign = 1;
  Columns<V> t{};
  Columns<const V> u{};
  RealOf<V> omega = 0;
  const RealOf<V>* weights = nullptr;
  Columns<V> smoothed{};

  struct Operands {
    V b{};
    V u{};
    RealOf<V> weight = 0;
  };

  /// Call it before summing the row, so that the loads overlap.
  RV_KERNEL Operands load(int column, Index row) const {
    return {b.data != nullptr ? b[column][row] : V{}, u.data != nullptr ? u[column][row] : V{},
            weights != nullptr ? weights[row] : 0};
  }

  RV_KERNEL void store(int column, Index row, const Operands& operands, V product) const {
    const V sum = operands.b + sign * product;
    if (t.data != nullptr) t[column][row] = sum;
    if (smoothed.data != nullptr) smoothed[column][row] = operands.u + omega * operands.weight * sum;
  }
};

}  // namespace resolvent::detail
