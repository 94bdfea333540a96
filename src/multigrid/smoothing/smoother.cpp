#include "multigrid/smoothing/smoother.hpp"

#include <numbers>

#include "multigrid/smoothing/smoother_kernels.hpp"
#include "vector/tridiagonal.hpp"

namespace resolvent::detail {

namespace {

/// A bound of at most 1 on the eigenvalues of W A. Lanczos's estimates rise to the top one from below, so the
/// host may stop it early. It looks only where a step takes longer than a wait.
template <class V>
double bound_eigenvalues(const LevelMatrix<V>& matrix, const RealOf<V>* weights) {
  using Measure = MeasureLanczos<V>;
  using Advance = AdvanceLanczos<V>;
  constexpr int steps = 10;
  constexpr double margin = 1.1;
  constexpr Index entries_worth_a_wait = 5'000'000;
  Backend& backend = matrix.backend();
  const Index n = matrix.rows();
  const bool looks_at_each =
      !backend.is_accelerator() || !matrix.ranks().is_alone() || matrix.csr().entries > entries_worth_a_wait;
  const Buffer<V> memory(backend, 4 * n);
  LanczosVectors<V> v{weights, memory.data(), memory.data() + n, memory.data() + 2 * n,
                      memory.data() + 3 * n};
  for_each(backend, n, StartLanczos<V>{v, Uniform<RealOf<V>>(0, matrix.ranks().total_before(n))});

  const int teams = backend.teams(n, Advance::occupancy);
  const Buffer<typename Measure::Sum> of_teams(backend, teams);
  const Buffer<typename Measure::Sum> of_steps(backend, steps);
  Tridiagonal lanczos;
  double bound = 1;
  for (int step = 0, read = 0; step < steps; ++step) {
    matrix.apply({v.z}, {v.a_z}, {});
    Partials<typename Measure::Sum> partials{of_teams.data(), teams};
    if (matrix.ranks().is_alone()) {
      launch_teams(backend, {teams}, Reduce<Measure>{n, {v}, partials});
    } else {
      const auto total = matrix.ranks().total(reduce(backend, n, Measure{v}));
      backend.copy(partials.data, &total, {sizeof total}, Direction::to_device);
      partials.count = 1;
    }
    launch_teams(backend, {teams}, Advance{n, v, partials, of_steps.data(), step});
    std::swap(v.r, v.r_before);
    if (!looks_at_each && step + 1 < steps) continue;

    for (const auto& dots : downloaded(backend, of_steps.data() + read, step + 1 - read)) {
      const double beta_squared = dots[Measure::z_r];
      if (!(std::sqrt(beta_squared) > Advance::least_beta)) return bound > 0 ? bound : 1;
      lanczos.extend(dots[Measure::z_a_z] / beta_squared, read++ > 0 ? beta_squared : 0);
      bound = margin * lanczos.greatest_eigenvalue();
      if (bound >= 1) return 1;
    }
  }
  return bound > 0 ? bound : 1;
}

}  // namespace

std::vector<double> step_lengths(Smoother smoother, Index steps) {
  // Below 2, so that a step damps all of the disc in which an upwind scheme has its eigenvalues.
  constexpr double jacobi_length = 1.5;
  // Chebyshev damps the eigenvalues from this one up, and leaves the rest to the coarse levels.
  constexpr double lowest = 0.15;
  std::vector<double> lengths(steps, jacobi_length);
  for (Index k = 0; smoother == Smoother::chebyshev && k < steps; ++k) {
    const double angle = std::numbers::pi * (static_cast<double>(k) + 0.5) / static_cast<double>(steps);
    lengths[k] = 2 / (1 + lowest + (1 - lowest) * std::cos(angle));
  }
  return lengths;
}

template <class V>
Resolution SmootherWeights<V>::set(const LevelMatrix<V>& matrix, const RealOf<V>* scales, bool is_hermitian) {
  using R = RealOf<V>;
  Backend& backend = matrix.backend();
  const Timed timed(backend, "gamg smoother");
  const Index n = weights_.size();
  for_each_row_in_pieces(backend, matrix.csr(),
                         WeighRows<V>{matrix.csr(), scales, least_norm_, weights_.data()});
  const auto rows = matrix.ranks().total(reduce(backend, n, JudgeWeights<V>{data(), least_norm_}));
  if (rows[JudgeWeights<V>::not_finite] > 0) return Resolution::not_finite;

  // A bound of 1 holds for any values, so it is kept when they change.
  if (bound_ != 1) bound_ = is_hermitian ? bound_eigenvalues<V>(matrix, data()) : 1;
  if (bound_ != 1)
    generate(backend, n, weights_.data(), ScaleWeights<R>{data(), least_norm_, static_cast<R>(1 / bound_)});
  return rows[JudgeWeights<V>::faint] > 0 ? Resolution::faint : Resolution::enough;
}

#define RV_INSTANTIATE(V) template class SmootherWeights<V>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
