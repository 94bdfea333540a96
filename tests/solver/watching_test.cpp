#include <chrono>
#include <thread>

#include "solver/solving.hpp"
#include "support/patterns.hpp"

namespace resolvent::testing {
namespace {

TEST(TrueResidualMonitor, ShowsWhatAShorterSolveWouldLeaveAndChangesNothing) {
  on_every_device([](const Context& context) {
    const auto a = dominant_matrix<double>(stencil(7, 6), Symmetry::hermitian);
    const auto b = random_values<double>(42, 1);
    for (const std::string options :
         {"cg -pc_type jacobi", "minres -pc_type jacobi", "lsqr -pc_type none", "bcgs -pc_type jacobi",
          "gmres -pc_type none", "gmres -pc_type jacobi -ksp_gmres_restart 2", "fgmres -pc_type sor",
          "gmres -pc_type jacobi -ksp_pc_side left",
          "cg -pc_type icc -pc_factor_mat_ordering_type multicolor"}) {
      SCOPED_TRACE(options);
      SolverOptions parsed = parse_options("-ksp_type " + options);
      Solver<double> solver(a.on(context), parsed);
      const auto unwatched = solve(solver, context, b);
      std::vector<double> residuals;
      solver.set_monitor([&](const Iterate& now) { residuals.push_back(now.true_relative_residual.value()); },
                         Residuals::recomputed);
      EXPECT_EQ(solve(solver, context, b).x, unwatched.x);
      ASSERT_EQ(std::ssize(residuals), unwatched.report.iterations + 1);
      parsed.max_iterations = 3;
      EXPECT_NEAR(residuals.at(3), a.relative_residual(b, solve(context, a, b, parsed).x), 1e-13);
    }
  });
}

TEST(Heartbeat, StopsASolveBeforeItsFirstIteration) {
  const Context context = Context::cpu();
  const auto a = dominant_matrix<double>(stencil(7, 6), Symmetry::hermitian);
  const auto b = random_values<double>(42, 1);
  Solver<double> solver(a.on(context));
  solver.set_heartbeat([](const Iterate& /*now*/) { return false; });
  const auto stopped = solve(solver, context, b);
  EXPECT_EQ(stopped.report.reason, StopReason::interrupted);
  EXPECT_EQ(stopped.x, std::vector<double>(42));
  solver.set_heartbeat([](const Iterate& /*now*/) { return true; });
  expect_solved(a, b, solve(solver, context, b));
}

TEST(Heartbeat, StopsASlowRunAndKeepsItsProgress) {
  const Context context = Context::simulated();
  const auto a = dominant_matrix<double>(stencil(7, 6), Symmetry::hermitian);
  const auto b = random_values<double>(42, 1);
  for (const Method method : {Method::cg, Method::gmres}) {
    Solver<double> solver(a.on(context), {method});
    solver.set_preconditioner([calls = 0](const Vector<double>& r, Vector<double>& z) mutable {
      if (++calls == 3) std::this_thread::sleep_for(std::chrono::milliseconds(110));  // So a beat is due.
      z.copy_from(r);
    });
    solver.set_heartbeat([](const Iterate& now) { return now.iteration == 0; });
    const auto stopped = solve(solver, context, b);
    EXPECT_EQ(stopped.report.reason, StopReason::interrupted);
    EXPECT_LT(stopped.report.relative_residual, 1);
    EXPECT_NEAR(stopped.report.relative_residual, a.relative_residual(b, stopped.x), 1e-13);
  }
}

}  // namespace
}  // namespace resolvent::testing
