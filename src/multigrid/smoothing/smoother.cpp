#include "multigrid/smoothing/smoother.hpp"

#include <numbers>

#include "multigrid/smoothing/smoother_kernels.hpp"
#include "vector/tridiagonal.hpp"

namespace resolvent::detail {

namespace {

/// A bound of at most 1 on the eigenvalues of W A. Lanczos's estimates rise to the top one from below.
template <class V>
double bound_eigenvalues(const Operator<V>& matrix, const RealOf<V>* weights) {
  using R = RealOf<V>;
  constexpr int steps = 10;
  constexpr double margin = 1.1;
  Backend& backend = matrix.backend();
  const Index n = matrix.rows();
  const Buffer<V> memory(backend, 4 * n);
  LanczosVectors<V> v{weights, memory.data(), memory.data() + n, memory.data() + 2 * n,
                      memory.data() + 3 * n};
  for_each(backend, n, StartLanczos<V>{v, Uniform<R>(0, matrix.ranks().total_before(n))});

  Tridiagonal lanczos;
  double beta_before = 0;
  double bound = 1;
  for (int step = 0; step < steps; ++step) {
    matrix.apply({v.z}, {v.a_z}, {});
    const auto dots = matrix.ranks().total(reduce(backend, n, MeasureLanczos<V>{v}));
    const double beta = std::sqrt(dots[MeasureLanczos<V>::z_r]);
    if (!(beta > 1e-4)) break;  // The vectors so far span an invariant subspace.
    const double alpha = dots[MeasureLanczos<V>::z_a_z] / (beta * beta);
    const double beta_ratio = step > 0 ? beta / beta_before : 0;
    lanczos.extend(alpha, step > 0 ? beta * beta : 0);
    beta_before = beta;
    bound = margin * lanczos.greatest_eigenvalue();
    if (bound >= 1) return 1;
    for_each(
        backend, n,
        AdvanceLanczos<V>{v, static_cast<R>(alpha), static_cast<R>(1 / beta), static_cast<R>(beta_ratio)});
    std::swap(v.r, v.r_before);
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
