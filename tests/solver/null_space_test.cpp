// Singular systems whose null spaces are declared.

#include "solving.hpp"

namespace resolvent::testing {
namespace {

/// A pure Neumann problem. Edges across the cut have no weight, which adds a null vector.
template <class T>
HostMatrix<T> neumann(int width, int height, Index cut = 0) {
  HostMatrix<T> a{stencil(width, height)};
  a.values.resize(a.entries());
  std::vector<T> sums(a.rows());
  a.for_each_entry([&](Index row, Index k) {
    const Index col = a.columns[k];
    if (col != row && (col < cut) == (row < cut))
      sums[row] -= a.values[k] = scalar<T>(-1.0 - (row + col) % 3);
  });
  a.for_each_entry([&](Index row, Index k) {
    if (a.columns[k] == row) a.values[k] = sums[row];
  });
  return a;
}

/// Removes the mean of a range, and returns its size.
template <class T>
double centre(std::vector<T>& values, Index first, Index last) {
  Exact mean = 0;
  for (Index i = first; i < last; ++i) mean += exact(values[i]) / static_cast<long double>(last - first);
  for (Index i = first; i < last; ++i) values[i] -= scalar<T>(mean.real(), mean.imag());
  return static_cast<double>(std::abs(mean));
}

template <class T>
class NullSpace : public ::testing::Test {};
TYPED_TEST_SUITE(NullSpace, Scalars);

TYPED_TEST(NullSpace, OfConstantsWorksWithEveryMethodAndPreconditioner) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    const auto a = neumann<T>(18, 16);
    std::vector<T> b = random_values<T>(288, 1);
    for (T& entry : b) entry += 2;
    std::vector<T> projected = b;
    centre(projected, 0, 288);
    for (const std::string options : {"",
                                      "-pc_type none",
                                      "-pc_type sor",
                                      "-pc_type icc",
                                      "-pc_type ilu",
                                      "-pc_type pbjacobi -mat_block_size 6",
                                      "-pc_type lu",
                                      "-pc_type cholesky",
                                      "-pc_type ilu -pc_factor_levels 20",
                                      "-ksp_type cg -pc_type cholesky",
                                      "-ksp_type fcg -pc_type sor",
                                      "-ksp_type minres -pc_type sor",
                                      "-ksp_type bcgs -pc_type ilu",
                                      "-ksp_type gmres -pc_type ilu -ksp_pc_side left",
                                      "-ksp_type gmres -ksp_pc_side left",
                                      "-ksp_type fgmres -pc_type sor",
                                      "-ksp_type lsqr",
                                      "-ksp_type chebyshev",
                                      "-ksp_type chebyshev -pc_type icc",
                                      "-ksp_type richardson -pc_type sor"}) {
      SCOPED_TRACE(options);
      auto [report, x] = solve(context, a, b, parse_options(options + " -ksp_constant_null_space"));
      EXPECT_EQ(report.reason, StopReason::converged) << report.detail;
      EXPECT_LE(a.relative_residual(projected, x), 1.05 * tolerance<T>);
      EXPECT_LE(centre(x, 0, 288), 16 * roundoff<T>);
    }
  });
}

TYPED_TEST(NullSpace, NeedsOnlyIndependentVectorsAndClearsTheGuess) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    const auto a = neumann<T>(15, 20, 120);
    DenseMatrix<T> basis(context, 300, 2);
    basis.column(0).set(scalar<T>(3, 1));
    basis.column(1).view(0, 120).set(scalar<T>(1e-3, -2e-3));
    Solver<T> solver(a.on(context), "-pc_type sor -ksp_initial_guess_nonzero");
    solver.set_null_space(basis);
    DenseMatrix<T> b(context, 300, 3);
    DenseMatrix<T> x(context, 300, 3);
    b.set_random(1);
    x.set_random(2);
    const std::vector<Report> reports = solver.solve(b, x);
    for (int j = 0; j < 3; ++j) {
      std::vector<T> projected = b.column(j).to_host();
      std::vector<T> solution = x.column(j).to_host();
      centre(projected, 0, 120);
      centre(projected, 120, 300);
      EXPECT_EQ(reports.at(j).reason, StopReason::converged);
      EXPECT_LE(a.relative_residual(projected, solution), 1.05 * tolerance<T>);
      EXPECT_LE(centre(solution, 0, 120) + centre(solution, 120, 300), 32 * roundoff<T>);
    }
  });
}

TYPED_TEST(NullSpace, SwallowsARightHandSideThatLiesInIt) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    const auto [report, x] =
        solve(context, neumann<T>(9, 7), std::vector<T>(63, scalar<T>(0.3)), {.constant_null_space = true});
    EXPECT_EQ(report.reason, StopReason::converged);
    EXPECT_EQ(x, std::vector<T>(63));
  });
}

// With A = D L, the null vectors of Aᴴ are D⁻¹ times those of L.
TEST(NullSpace, OfTheAdjointMayDiffer) {
  on_every_device([](const Context& context) {
    auto a = neumann<double>(12, 10);
    a.for_each_entry([&](Index row, Index k) { a.values[k] *= 1 + row % 4; });
    DenseMatrix<double> right(context, 120, 1);
    DenseMatrix<double> left(context, 120, 1);
    right.column(0).set(1);
    for (int row = 0; row < 120; ++row) left.column(0).host_modify()[row] = 1.0 / (1 + row % 4);
    Vector<double> projected(context, random_values<double>(120, 1));
    const std::vector<double> b = projected.to_host();
    projected.axpy(-dot(left.column(0), projected) / dot(left.column(0), left.column(0)), left.column(0));

    Solver<double> solver(a.on(context), "-pc_type ilu");
    solver.set_null_space(right);
    expect_refusal([&] { solve(solver, context, b); }, "null space of the adjoint");
    solver.set_null_space(right, left);
    expect_solved(a, projected.to_host(), solve(solver, context, b));
  });
}

TEST(NullSpace, KeepsANearlySingularPreconditionerInCheck) {
  on_every_device([](const Context& context) {
    const auto a = neumann<double>(12, 10);
    Solver<double> solver(a.on(context), "-ksp_type cg -ksp_constant_null_space");
    solver.set_preconditioner([](const Vector<double>& r, Vector<double>& z) {
      z.copy_from(r);
      z.shift(1e10 * r.norm());
    });
    std::vector<double> b = random_values<double>(120, 1);
    centre(b, 0, 120);
    expect_solved(a, b, solve(solver, context, b));
  });
}

TEST(NullSpace, ThatIsWrongIsRefused) {
  const Context context = Context::simulated();
  Solver<double> solver(neumann<double>(3, 2).on(context), "-ksp_constant_null_space");
  DenseMatrix<double> basis(context, 6, 2);
  expect_refusal([&] { solver.set_null_space(basis); }, "null vector 0, counted from 0, is zero");
  basis.column(0).set(1);
  basis.column(1).set(0.1);
  expect_refusal([&] { solver.set_null_space(basis); }, "null vector 1, counted from 0, is a combination");
  expect_refusal([&] { solver.set_null_space(poisoned<double>(context, 6)); }, "holds a NaN");
  expect_refusal([&] { solver.set_null_space(Vector<double>(context, 5)); }, "is 5, but must be 6");
  const std::vector<double> b{1, 2, 3, 4, 5, 6};
  EXPECT_EQ(solve(solver, context, b).report.reason, StopReason::converged);

  solver.set_null_space(Vector<double>(context, b));
  expect_refusal([&] { solve(solver, context, b); }, "null vector 0, counted from 0, is none");
}

}  // namespace
}  // namespace resolvent::testing
