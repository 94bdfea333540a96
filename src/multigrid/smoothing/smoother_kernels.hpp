#pragma once

#include "sparse/for_each_row.hpp"
#include "vector/random.hpp"

namespace resolvent::detail {

template <class V>
struct WeighRows {
  using Sum = RealOf<V>;
  Csr<V> matrix;
  const Sum* scales;
  Sum least;
  Sum* weights;

  RV_KERNEL static bool skips(Index /*row*/) { return false; }
  RV_KERNEL Sum load(Index /*row*/, Index k) const {
    return modulus(matrix.values[k]) * scales[matrix.columns[k]];
  }
  RV_KERNEL static void add(Index /*row*/, Index /*k*/, Sum term, Sum& sum) { sum += term; }
  RV_KERNEL void finish(Index row, Sum sum) const {
    const Sum norm = sum / scales[row];
    weights[row] = norm == 0 || !is_finite(norm) ? norm : 1 / std::fmax(norm, least);
  }
};

template <class V>
struct JudgeWeights {
  enum Total { faint, not_finite };
  using Sum = Sums<Index, 2>;
  const RealOf<V>* weights;
  RealOf<V> least;

  RV_KERNEL void operator()(Index row, Sum& totals) const {
    totals[faint] += weights[row] * least >= 1 ? 1 : 0;
    totals[not_finite] += is_finite(weights[row]) ? 0 : 1;
  }
};

/// A faint row is left alone, since a larger weight would only amplify its rounding errors.
template <class R>
struct ScaleWeights {
  const R* weights;
  R least;
  R factor;
  RV_KERNEL R operator()(Index row) const { return (weights[row] * least >= 1 ? 1 : factor) * weights[row]; }
};

/// The vectors of Lanczos's method for W A, in which z = W r.
template <class V>
struct LanczosVectors {
  const RealOf<V>* weights;
  V* r;
  V* r_before;
  V* z;
  V* a_z;
};

template <class V>
struct StartLanczos {
  LanczosVectors<V> v;
  Uniform<RealOf<V>> uniform;

  RV_KERNEL void operator()(Index i) const {
    const RealOf<V> root = std::sqrt(v.weights[i]);
    const RealOf<V> drawn = uniform(i) - RealOf<V>{0.5};
    v.r[i] = root > 0 ? drawn / root : 0;
    v.r_before[i] = V{};
    v.z[i] = drawn * root;
  }
};

template <class V>
struct MeasureLanczos {
  enum Total { z_a_z, z_r };
  using Sum = Sums<double, 2>;
  LanczosVectors<V> v;

  RV_KERNEL void operator()(Index i, Sum& totals) const {
    totals[z_a_z] += real(conj(v.z[i]) * v.a_z[i]);
    totals[z_r] += real(conj(v.z[i]) * v.r[i]);
  }
};

/// The next r replaces the one before: (A z − α r) / β − (β / β_before) r_before. It finds α and β from the
/// partial sums, and lists those sums, so that the host need not wait for each step.
template <class V>
struct AdvanceLanczos {
  static constexpr int occupancy = 4;
  /// Below this, β shows that the vectors so far span an invariant subspace.
  static constexpr double least_beta = 1e-4;
  using Measure = MeasureLanczos<V>;
  using R = RealOf<V>;

  Index rows;
  LanczosVectors<V> v;
  Partials<typename Measure::Sum> partials;
  typename Measure::Sum* listed;
  int step;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    const auto dots = partials.total(team);
    if (team.index() == 0 && team.leads()) listed[step] = dots;
    const double beta = std::sqrt(dots[Measure::z_r]);
    const bool goes_on = beta > least_beta;
    const auto alpha = static_cast<R>(goes_on ? dots[Measure::z_a_z] / (beta * beta) : 0);
    const auto over_beta = static_cast<R>(goes_on ? 1 / beta : 0);
    const auto beta_ratio =
        static_cast<R>(goes_on && step > 0 ? beta / std::sqrt(listed[step - 1][Measure::z_r]) : 0);
    team.for_each(rows, [&](Index i) {
      const V next = over_beta * (v.a_z[i] - alpha * v.r[i]) - beta_ratio * v.r_before[i];
      v.z[i] = v.weights[i] * next;
      v.r_before[i] = next;
    });
  }
};

}  // namespace resolvent::detail
