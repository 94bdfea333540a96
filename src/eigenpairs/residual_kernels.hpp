#pragma once

#include "vector/reductions.hpp"

namespace resolvent::detail {

/// One vector x, with A x and B x, and the sizes of the rows of A and B.
template <class V>
struct EigenvectorImages {
  const V* x;
  const V* ax;
  const V* bx;
  const V* sizes_of_a;
  const V* sizes_of_b;
};

/// xᴴAx and xᴴBx, and the same with the rows' sizes in place of A and B.
template <class V>
struct SumQuadraticForms {
  static constexpr int occupancy = 4;
  enum : int { with_a, with_b, with_sizes_of_a, with_sizes_of_b };
  using Sum = Sums<double, 4>;
  EigenvectorImages<V> of;

  RV_KERNEL void operator()(Index i, Sum& sum) const {
    const Wide<V> x = widen(of.x[i]);
    sum[with_a] += real(conj(x) * widen(of.ax[i]));
    sum[with_b] += real(conj(x) * widen(of.bx[i]));
    sum[with_sizes_of_a] += abs_squared(x) * real(of.sizes_of_a[i]);
    sum[with_sizes_of_b] += abs_squared(x) * real(of.sizes_of_b[i]);
  }
};

/// r = scale (A x − λ B x), and Σ |rᵢ|² / wᵢ, where w is a combination of the rows' sizes.
template <class V>
struct FormEigenResidual {
  static constexpr int occupancy = 4;
  using Sum = double;
  EigenvectorImages<V> of;
  double value;
  double scale;
  double share_of_a;
  double share_of_b;
  V* r;

  struct Loaded {
    Wide<V> residual;
    double weight;
  };
  RV_KERNEL Loaded load(Index i) const {
    return {scale * (widen(of.ax[i]) - value * widen(of.bx[i])),
            share_of_a * real(of.sizes_of_a[i]) + share_of_b * real(of.sizes_of_b[i])};
  }

  RV_KERNEL void operator()(Index i, const Loaded& own, Sum& sum) const {
    r[i] = static_cast<V>(own.residual);
    sum += abs_squared(own.residual) / (own.weight > 0 ? own.weight : 1);
  }
};

}  // namespace resolvent::detail
