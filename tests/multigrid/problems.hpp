#pragma once

// Small discretised equations, on which Jacobi is slow.

#include "solver/solving.hpp"

namespace resolvent::testing {

/// The conductance from cell (x, y) to the next along an axis.
using Conductance = std::function<double(int x, int y, int axis)>;

struct Diffusion {
  int width = 32;
  Conductance conductance = [](int /*x*/, int /*y*/, int /*axis*/) { return 1.0; };
  double wall = 1;  ///< The conductance through the boundary. With 0 the matrix is singular.
  double wind = 0;  ///< Along x, upwinded.

  HostMatrix<double> matrix() const;
};

/// A plane truss of width × height nodes with braced squares, held on springs at x = 0.
struct Truss {
  int width = 48;
  int height = 6;

  HostMatrix<double> matrix() const;
  DenseMatrix<double> coordinates(const Context& context) const;
};

/// Elasticity on bilinear squares or trilinear cubes, of uneven stiffness.
struct Solid {
  std::vector<int> cells{20, 4, 4};  ///< Along each axis.
  double poisson = 0.3;
  bool shuffles = false;  ///< Otherwise the nodes are numbered along x first.
  bool floats = false;    ///< Otherwise it is clamped at x = 0.
  /// Where the cells are of another material, which is 20,000 times softer.
  std::function<bool(int x, int y)> is_soft = [](int /*x*/, int /*y*/) { return false; };
  double soft_poisson = 0.49;

  int axes() const { return static_cast<int>(cells.size()); }
  HostMatrix<double> matrix() const;
  DenseMatrix<double> coordinates(const Context& context) const;
};

/// A constant on each of a node's unknowns in turn.
DenseMatrix<double> translations(const Context& context, Index rows, int axes);

/// Entries that are 0 but for rounding are not stored.
HostMatrix<double> without_zeros(const HostMatrix<double>& matrix);

/// −∇·(K ∇u) on bilinear unit squares, with width × width inner nodes. K is 1 along the angle, and `across`
/// across it. With an angle of 0 that is the Laplacian on cells with an aspect ratio of 1 / √across.
HostMatrix<double> bilinear_diffusion(int width, double across, double angle = 0);

/// A with a last row and column of ones, and a zero where they meet: a constraint on the mean.
HostMatrix<double> with_mean_constraint(const HostMatrix<double>& matrix);

/// A floating solid of this modulus, with a last row and column for each rigid-body mode.
HostMatrix<double> with_mean_motion_held(const Solid& solid, double modulus);

/// S A S, where S holds `unit(i)`: the same problem with its unknowns in other units.
HostMatrix<double> in_units(const HostMatrix<double>& matrix, const std::function<double(Index)>& unit);
/// From 0.01 to 100, in no order.
double scattered_unit(Index row);

/// Every so many rows become the identity's, and keep their columns and their stored entries.
template <class T>
HostMatrix<T> with_identity_rows(HostMatrix<T> matrix, Index period) {
  matrix.for_each_entry([&](Index row, Index k) {
    if (row % period == 0) matrix.values[k] = scalar<T>(matrix.columns[k] == row ? 1 : 0);
  });
  return matrix;
}

/// Entry (i, j) times `factor(i, j)`.
template <class T, class Factor>
HostMatrix<T> scaled_entries(const HostMatrix<double>& matrix, Factor factor) {
  HostMatrix<T> result{matrix, std::vector<T>(matrix.entries())};
  matrix.for_each_entry([&](Index row, Index k) {
    result.values[k] = static_cast<T>(factor(row, matrix.columns[k]) * matrix.values[k]);
  });
  return result;
}

inline HostMatrix<double> times(double factor, const HostMatrix<double>& matrix) {
  return scaled_entries<double>(matrix, [=](Index /*row*/, Index /*col*/) { return factor; });
}

/// Solves for a random b with -pc_type gamg and the options, and expects success within so many iterations.
/// Returns the solver's view.
template <class T>
std::string expect_multigrid_solves(const Context& context, const HostMatrix<T>& a, Index most_iterations,
                                    const std::string& options = "") {
  Solver<T> solver(a.on(context), "-pc_type gamg -pc_gamg_coarse_eq_limit 20 " + options);
  const std::vector<T> b = random_values<T>(a.rows(), 1);
  const Solution<T> solution = solve(solver, context, b);
  EXPECT_EQ(solution.report.reason, StopReason::converged) << solver.view();
  EXPECT_LE(a.relative_residual(b, solution.x), 1.5 * tolerance<T>);
  EXPECT_LE(solution.report.iterations, most_iterations) << solver.view();
  return solver.view();
}

}  // namespace resolvent::testing
