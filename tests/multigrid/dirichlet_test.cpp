// Rows of the identity that keep their columns.

#include "multigrid/problems.hpp"

namespace resolvent::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* taken_out = "Dirichlet rows are taken out";

template <class T>
class DirichletRowsOfEachScalar : public ::testing::Test {};
TYPED_TEST_SUITE(DirichletRowsOfEachScalar, Scalars);

TYPED_TEST(DirichletRowsOfEachScalar, LeaveAProblemToCgInEveryForm) {
  using T = TypeParam;
  const auto a = with_identity_rows(dominant_matrix<T>(stencil(20, 15), Symmetry::hermitian), 7);
  const std::vector<T> b = random_values<T>(a.rows(), 1);
  on_every_device([&](const Context& context) {
    const SparseMatrix<T> matrix = a.on(context);
    Solver<T> solver(matrix, "-pc_type gamg -pc_gamg_coarse_eq_limit 20");
    for (const Form form : {Form::plain, Form::adjoint, Form::transposed, Form::plain}) {
      Vector<T> x(context, a.rows());
      Vector<T> r(context, b);
      const Report report = solver.solve(r, x, form);
      EXPECT_EQ(report.reason, StopReason::converged);
      EXPECT_EQ(report.method, Method::cg);
      EXPECT_LE(report.iterations, 15);
      const double size = r.norm();
      matrix.multiply(x, r, {.form = form, .beta = -1});
      EXPECT_LE(r.norm(), 2 * tolerance<T> * size);
    }
  });
}

TEST(DirichletRows, AreTakenOutForWhatNeedsSymmetryAndInAnyUnits) {
  on_every_device([](const Context& context) {
    for (const double unit : {1.0, 1e11, 1e-9}) {
      const auto a = with_identity_rows(times(unit, Diffusion{20}.matrix()), 19);
      std::vector<double> b = random_values<double>(a.rows(), 1);
      for (Index row = 0; row < a.rows(); ++row) b[row] *= row % 19 == 0 ? 1 : unit;
      for (const std::string options :
           {"", "-pc_type gamg", "-ksp_type cg -pc_type jacobi", "-ksp_type minres -pc_type sor",
            "-pc_type icc", "-ksp_type gmres -pc_type icc", "-ksp_type preonly", "-pc_type cholesky"}) {
        SCOPED_TRACE(options);
        Solver<double> solver(a.on(context), options);
        expect_solved(a, b, solve(solver, context, b));
        EXPECT_THAT(solver.view(), HasSubstr(taken_out));
      }
    }
  });
}

TEST(DirichletRows, AreFoundByANamedSolverWhenTheirZerosAreNotStored) {
  const auto a = without_zeros(with_identity_rows(Diffusion{20}.matrix(), 19));
  const std::vector<double> b = random_values<double>(a.rows(), 1);
  on_every_device([&](const Context& context) {
    Solver<double> solver(a.on(context), "-ksp_type cg -pc_type jacobi");
    expect_solved(a, b, solve(solver, context, b));
    EXPECT_THAT(solver.view(), HasSubstr(taken_out));
  });
}

TEST(DirichletRows, StayWhereNothingIsGained) {
  const auto symmetric = with_identity_rows(Diffusion{20}.matrix(), 19);
  const auto windy = with_identity_rows(Diffusion{.width = 20, .wind = 2}.matrix(), 19);
  on_every_device([&](const Context& context) {
    EXPECT_THAT(expect_multigrid_solves(context, windy, 20), Not(HasSubstr(taken_out)));
    EXPECT_THAT(expect_multigrid_solves(context, symmetric, 20, "-ksp_type fgmres"),
                Not(HasSubstr(taken_out)));
  });
}

TEST(DirichletRows, MayComeMoveAndGoWithNewValues) {
  const auto plain = Diffusion{24}.matrix();
  const auto windy = Diffusion{.width = 24, .wind = 2}.matrix();
  const std::vector<double> b = random_values<double>(plain.rows(), 1);
  on_every_device([&](const Context& context) {
    SparseMatrix<double> matrix = plain.on(context);
    Solver<double> solver(matrix, "-pc_gamg_coarse_eq_limit 20");
    const auto expect = [&](const HostMatrix<double>& a, Method method) {
      matrix.values().copy_from(Vector<double>(context, a.values));
      const auto solution = solve(solver, context, b);
      expect_solved(a, b, solution);
      EXPECT_EQ(solution.report.method, method);
      EXPECT_LE(solution.report.iterations, 40);
    };
    expect(plain, Method::cg);
    expect(with_identity_rows(plain, 23), Method::cg);
    expect(with_identity_rows(times(2, plain), 23), Method::cg);
    expect(with_identity_rows(plain, 29), Method::cg);
    expect(with_identity_rows(windy, 29), Method::fgmres);
    expect(with_identity_rows(plain, 29), Method::cg);
    expect(plain, Method::cg);
  });
}

TEST(DirichletRows, SolveSeveralColumnsOfWhichOneIsZero) {
  const auto a = with_identity_rows(Diffusion{20}.matrix(), 19);
  on_every_device([&](const Context& context) {
    DenseMatrix<double> b(context, a.rows(), 3);
    DenseMatrix<double> x(context, a.rows(), 3);
    b.set_random(1);
    b.column(1).set(0);
    Solver<double> solver(a.on(context), "-pc_gamg_coarse_eq_limit 20");
    for (const Report& report : solver.solve(b, x)) EXPECT_EQ(report.reason, StopReason::converged);
    for (const int j : {0, 2})
      EXPECT_LE(a.relative_residual(b.column(j).to_host(), x.column(j).to_host()), 1e-8);
  });
}

}  // namespace
}  // namespace resolvent::testing
