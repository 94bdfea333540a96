#pragma once

// Between the matrix's scalar V and the hierarchy's L. `factors` is Φ G⁻¹, and `unit` is 1 / κ.

#include "multigrid/precision.hpp"
#include "multigrid/product/level_matrix.hpp"
#include "sparse/for_each_row.hpp"

namespace resolvent::detail {

template <class V, class L>
struct ChooseScales {
  const V* diagonal;
  int kappa_exponent;
  L* factors;
  RealOf<L>* scales;

  RV_KERNEL void operator()(Index row) const {
    const Wide<V> entry = widen(diagonal[row]);
    const double size = modulus(entry);
    const int exponent = size > 0 ? (std::ilogb(size) - kappa_exponent + 1) >> 1 : 0;
    const Wide<V> sign = size > 0 ? conj(entry) / size : Wide<V>{1};
    factors[row] = static_cast<L>(std::ldexp(1.0, -exponent) * sign);
    scales[row] = static_cast<RealOf<L>>(std::ldexp(1.0, exponent));
  }
};

/// A constraint has no diagonal to be scaled by, so it is given a 2-norm of about 1 instead.
template <class V, class L>
struct ScaleConstraints {
  static constexpr int entries_per_lane = 8;
  using Sum = double;
  Csr<V> matrix;
  const V* diagonal;
  double unit;
  const L* column_factors;
  L* factors;
  RealOf<L>* scales;

  RV_KERNEL bool skips(Index row) const { return diagonal[row] != V{}; }
  RV_KERNEL double load(Index /*row*/, Index k) const {
    return unit * modulus(widen(matrix.values[k])) * modulus(column_factors[matrix.columns[k]]);
  }
  RV_KERNEL static void add(Index /*row*/, Index /*k*/, double size, Sum& sum) { sum += size * size; }
  RV_KERNEL void finish(Index row, Sum sum) const {
    constexpr int widest = std::numeric_limits<RealOf<L>>::max_exponent * 3 / 4;
    if (sum == 0 || !is_finite(sum)) return;
    const int exponent = std::min(std::max(std::ilogb(sum) / 2, -widest), int{widest});
    factors[row] = static_cast<RealOf<L>>(std::ldexp(1.0, -exponent));
    scales[row] = static_cast<RealOf<L>>(std::ldexp(1.0, exponent));
  }
};

/// The rows whose new diagonal is so far from 1 that the old prolongators are unlikely to fit them.
template <class V, class L>
struct CountDriftedRows {
  using Sum = Index;
  const V* diagonal;
  const L* factors;
  double unit;

  RV_KERNEL void operator()(Index row, Sum& count) const {
    constexpr double limit = 256;
    const Wide<V> factor = widen(factors[row]);
    const Wide<V> entry = unit * widen(diagonal[row]) * factor * modulus(factor);
    count += entry == Wide<V>{} || (real(entry) >= 1 / limit && modulus(entry) <= limit) ? 0 : 1;
  }
};

template <class V, class L>
struct ScaleNearNullVector {
  const V* vector;
  const RealOf<L>* scales;

  RV_KERNEL Wide<V> operator()(Index row) const { return widen(vector[row]) * widen(scales[row]); }
};

/// b = Φ G⁻¹ r, with no Φ for the adjoint.
template <class V, class L>
struct EnterCycle {
  struct Loaded {
    V r;
    L factor;
    RealOf<L> weight;
  };

  Index rows;
  Columns<const V> r;
  const L* factors;
  Update<L> start;
  StopFlags stopped;
  bool is_adjoint;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    const int column = team.column();
    if (stopped[column]) return;
    team.for_each_staged(
        rows,
        [&](Index i) {
          return Loaded{r[column][i], factors[i], start.weights[i]};
        },
        [&](Index i, const Loaded& own) {
          const L factor = is_adjoint ? L{modulus(own.factor)} : own.factor;
          start.store(column, i, {.weight = own.weight}, static_cast<L>(widen(factor) * widen(own.r)));
        });
  }
};

/// z = G⁻¹ x / κ, times Φᴴ for the adjoint; with the dots if they are wanted.
template <class V, class L>
struct LeaveCycle {
  static constexpr int occupancy = sizeof(L) > 4 ? 4 : 6;
  struct Loaded {
    L x;
    L factor;
    V partner;
  };

  Index rows;
  Columns<const L> x;
  const L* factors;
  double unit;
  Columns<V> z;
  DotRequest<V> dots;
  StopFlags stopped;
  bool is_adjoint;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    const int column = team.column();
    if (stopped[column]) return;
    const bool wants_dots = dots.partials != nullptr;
    const auto sum = team.template reduce_staged<Dots<V>>(
        rows,
        [&](Index i) {
          return Loaded{x[column][i], factors[i], wants_dots ? dots.u[column][i] : V{}};
        },
        [&](Index i, const Loaded& own, Dots<V>& own_dots) {
          const L factor = is_adjoint ? conj(own.factor) : L{modulus(own.factor)};
          const auto entry = static_cast<V>(widen(own.x) * widen(factor) * unit);
          z[column][i] = entry;
          dots.add(own.partner, entry, own_dots);
        });
    if (wants_dots) Partials<Dots<V>>{dots.partials, team.count()}.store(team, sum);
  }
};

}  // namespace resolvent::detail
