#include "solver/automatic/likely_iterations.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace resolvent::detail {

bool has_hubs(const ProblemSize& size, const MatrixTraits& traits) {
  return traits.squared_lengths * static_cast<double>(size.rows) >
         4 * std::pow(static_cast<double>(size.entries), 2);
}

/// Hubs make a graph's paths as short as an expander's.
LikelyIterations::LikelyIterations(const ProblemSize& size, const MatrixTraits& traits, const Growth& growth)
    : traits_(traits) {
  const auto rows = static_cast<double>(std::max<Index>(size.rows, 1));
  const auto entries = static_cast<double>(size.entries);
  neighbours_ = entries / rows - 1;
  is_expander_ = growth.dimension == Growth::expander || (has_hubs(size, traits) && growth.frontier == 0);
  diameter_ = is_expander_            ? std::log2(rows + 2) / 2
              : growth.dimension == 1 ? rows / std::max({growth.frontier, entries / rows, 1.0})
                                      : std::pow(rows, 1.0 / growth.dimension);
}

/// A row's sum is −(kh)² / 6 of its diagonal entry, for the wave number k.
double LikelyIterations::wavelengths() const {
  return std::sqrt(6 * traits_.rows.negative_shift) * diameter_ / (2 * std::numbers::pi);
}

/// CG takes ½ √κ ln(2 / 10⁻⁸) ≈ 9.5 √κ iterations. A Laplacian has √κ ≈ 0.46 diameters, and with a mass term
/// κ ≈ 2 / λ. Off-diagonal entries that outweigh the diagonal raise both, and so does a contrast among them.
/// MINRES on an indefinite matrix, and restarted GMRES, take some times more.
double LikelyIterations::jacobi() const {
  const RowSample& rows = traits_.rows;
  const bool is_saddle_point = traits_.zero_diagonals + traits_.opposite_diagonals > 0;
  const double by_mesh = 0.46 * diameter_ * (rows.lacks_constants ? 4 : 1);
  // If constants are not the slow modes, only large sums of the rows show a mass term.
  const bool shows_mass = !rows.lacks_constants || rows.smooth_eigenvalue > 0.1;
  const double root_of_condition =
      is_saddle_point || !shows_mass ? by_mesh : std::min(by_mesh, std::sqrt(2 / rows.smooth_eigenvalue));
  const double penalty = (is_saddle_point ? 4 : traits_.is_hermitian ? 1 : 2) * (1 + wavelengths() / 4);
  // It is 1 if all of a row's off-diagonal entries are equal.
  const double contrast =
      rows.off_diagonal_squares * neighbours_ / std::pow(std::max(rows.off_diagonal_sum, 0.1), 2);
  const double spread = std::max(rows.off_diagonal_sum, 1.0) * std::sqrt(std::clamp(contrast, 1.0, 16.0));
  return 9.5 * root_of_condition * std::max(spread, hardness()) * penalty;
}

/// An expander's Laplacian has one small eigenvalue, that of the constants, unless a mass term raises it.
bool LikelyIterations::has_one_slow_mode() const {
  const RowSample& rows = traits_.rows;
  constexpr double far_below_the_rest = 0.01;
  return is_expander_ && rows.is_dominant() && rows.smooth_eigenvalue < far_below_the_rest;
}

/// They take about a third of the products, and BiCGStab takes two in an iteration.
double LikelyIterations::incomplete_factors(double with_jacobi) { return std::max(with_jacobi / 7, 2.0); }

/// It is 1 for an M-matrix. Entries that cancel each other, as elasticity's do and more so near
/// incompressibility, stand for slow modes that constants do not approximate.
double LikelyIterations::hardness() const {
  return std::pow(std::max(2 * traits_.rows.off_diagonal_sum * traits_.rows.off_diagonal_squares, 1.0), 1.25);
}

/// It finds some of those modes for itself. Without constants to coarsen, its iterations grow with the mesh.
/// Waves defeat the coarse levels, and an expander has no small ones.
double LikelyIterations::multigrid() const {
  return (traits_.is_hermitian ? 15 : 25) * std::pow(hardness(), 0.75) *
         (traits_.rows.lacks_constants ? std::max(8.0, diameter_ / 15) : 1) *
         (1 + wavelengths() * wavelengths()) * (is_expander_ ? 4 : 1);
}

/// The first block is a mass matrix in mixed diffusion, and a Laplacian in a flow. Convection spoils the
/// approximate Schur complement.
double LikelyIterations::field_split() const {
  return (traits_.rows.smooth_eigenvalue > 0.1 ? 25 : 80) * (traits_.is_hermitian ? 1 : 3);
}

}  // namespace resolvent::detail
