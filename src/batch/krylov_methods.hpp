#pragma once

// CG and BiCGStab for one crew. Jacobi is folded into the matrix, so the preconditioner is ILU(0) or none.

#include "batch/scheduled_factors.hpp"
#include "batch/sparse_rows.hpp"

namespace resolvent::detail::batch {

/// Solves B y = r from y = 0, and overwrites r.
template <class V>
struct KrylovMethods {
  Crew& crew;
  const RowsView& rows;
  int n;
  V* matrix;  ///< B, by the places of `rows`.
  ScheduledFactors<V> ilu;
  V* y;
  V* r;
  V* p;
  V* v;
  V* t;
  V* z;
  V* work;

  /// What a method is asked for. It counts its iterations here.
  struct Goal {
    double reduction;  ///< Of ‖r‖.
    int limit;
    int iterations;
  };

  RV_KERNEL bool has_ilu() const { return ilu.schedule.level_count > 0; }

  /// Hestenes and Stiefel, J. Res. Natl. Bur. Stand. 49(6), 1952. It stops by the weighted residual, since
  /// the symmetric scaling leaves large rows large.
  RV_KERNEL StopReason cg(Goal& goal, const RealOf<V>* weights) const {
    crew.each(0, n, [&](int i) {
      y[i] = p[i] = V{};
      t[i] = V(weights[i]);
    });
    double start = 0;
    double previous = 0;
    RV_ROLLED
    for (bool is_first = true;; is_first = false, ++goal.iterations) {
      const V* direction = has_ilu() ? preconditioned(r) : r;
      const auto dots = crew.total<Pair<double>>(0, n, [&](int i, Pair<double>& sums) {
        sums += {abs_squared(real(widen(t[i])) * widen(r[i])), real(conj(widen(r[i])) * widen(direction[i]))};
      });
      if (is_first) start = dots.first;
      if (const StopReason reason = reason_at(goal, dots.first, start); reason != going_on) return reason;
      if (!is_first && !(dots.second * previous > 0)) return StopReason::indefinite_preconditioner;
      const auto beta = static_cast<RealOf<V>>(is_first ? 0 : dots.second * quick_reciprocal(previous));
      previous = dots.second;
      crew.each(0, n, [&](int i) { p[i] = direction[i] + beta * p[i]; });
      crew.sync();
      const double curvature = crew.total<double>(
          0, n, [&](int i, double& sum) { sum += real(conj(widen(p[i])) * widen(v[i] = product(i, p))); });
      const auto alpha = static_cast<RealOf<V>>(dots.second * quick_reciprocal(curvature));
      if (!(alpha > 0) || !is_finite(alpha)) return StopReason::indefinite_matrix;
      crew.each(0, n, [&](int i) {
        y[i] += alpha * p[i];
        r[i] -= alpha * v[i];
      });
    }
  }

  /// Van der Vorst, SIAM J. Sci. Stat. Comput. 13(2), 1992. The shadow residual g is random, so it needs no
  /// memory, and β = −gᵀt / gᵀv leaves two reductions in an iteration.
  RV_KERNEL StopReason bicgstab(Goal& goal) const {
    const auto shadow = [](int i) { return static_cast<double>(random_entry(i, 1)); };
    crew.each(0, n, [&](int i) {
      y[i] = V{};
      p[i] = r[i];
    });
    double start = 0;
    RV_ROLLED
    for (bool is_first = true;; is_first = false, ++goal.iterations) {
      const V* direction = preconditioned(p);
      const auto first = crew.total<Dots>(0, n, [&](int i, Dots& sums) {
        sums += {shadow(i) * widen(r[i]), shadow(i) * widen(v[i] = product(i, direction)),
                 abs_squared(widen(r[i]))};
      });
      if (is_first) start = first.squares;
      if (const StopReason reason = reason_at(goal, first.squares, start); reason != going_on) return reason;
      const Wide<V> per_projection = inverse_of(first.shadow);
      const V alpha(first.dot * per_projection);
      if (!is_finite(alpha)) return StopReason::breakdown;
      crew.each(0, n, [&](int i) {
        y[i] += alpha * direction[i];
        r[i] -= alpha * v[i];
      });
      direction = preconditioned(r);
      const auto second = crew.total<Dots>(0, n, [&](int i, Dots& sums) {
        const Wide<V> own = widen(t[i] = product(i, direction));
        sums += {conj(own) * widen(r[i]), shadow(i) * own, abs_squared(own)};
      });
      const V omega = second.squares > 0 ? V(second.dot * quick_reciprocal(second.squares)) : V{};
      const V beta(-second.shadow * per_projection);
      if (!is_finite(omega) || !is_finite(beta)) return StopReason::breakdown;
      crew.each(0, n, [&](int i) {
        y[i] += omega * direction[i];
        p[i] = (r[i] -= omega * t[i]) + beta * (p[i] - omega * v[i]);
      });
    }
  }

 private:
  static constexpr StopReason going_on = StopReason::too_slow;

  struct Dots {
    Wide<V> dot{};
    Wide<V> shadow{};
    double squares = 0;

    RV_KERNEL void operator+=(const Dots& other) {
      dot += other.dot;
      shadow += other.shadow;
      squares += other.squares;
    }
  };

  RV_KERNEL static StopReason reason_at(const Goal& goal, double squares, double start) {
    if (squares <= goal.reduction * goal.reduction * start) return StopReason::converged;
    if (!(epsilon<V> * epsilon<V> * squares < start)) return StopReason::diverged;
    return goal.iterations < goal.limit ? going_on : StopReason::iteration_limit;
  }

  RV_KERNEL V product(int i, const V* vector) const {
    V sum{};
    rows.along(i, [&](int place) { subtract_product(sum, matrix[place], vector[rows.columns[place]]); });
    return -sum;
  }

  /// All the crew may read the result.
  RV_KERNEL const V* preconditioned(const V* vector) const {
    if (!has_ilu()) {
      crew.sync();
      return vector;
    }
    ilu.solve(
        crew, Interleaved<V>{work, 0}, [&](int i) { return vector[i]; },
        [&](int, int j, V value) { z[j] = value; });
    return z;
  }
};

}  // namespace resolvent::detail::batch
