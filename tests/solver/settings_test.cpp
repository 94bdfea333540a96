// Tolerances that change between solves, and a block size that is given to the automatic choice.

#include "multigrid/problems.hpp"

namespace resolvent::testing {
namespace {

TEST(Tolerances, NewOnesGiveTheBitsOfANewSolverAndAllocateNothing) {
  on_every_device([](const Context& context) {
    const auto a = dominant_matrix<double>(stencil(20, 10), Symmetry::hermitian);
    const auto values = random_values<double>(200, 1);
    const Vector<double> b(context, values);
    Vector<double> x(context, 200);
    for (const std::string options : {"-ksp_type cg -pc_type icc", "-ksp_type gmres -pc_type jacobi"}) {
      Solver<double> solver(a.on(context), options + " -ksp_rtol 1e-2");
      const Report rough = solver.solve(b, x);
      const Index allocations = context.counters().allocations;
      solver.set_tolerances(1e-8);
      const Report fine = solver.solve(b, x);
      EXPECT_EQ(context.counters().allocations, allocations);
      EXPECT_GT(fine.iterations, rough.iterations);
      expect_solved(a, values, {fine, x.to_host()});
      EXPECT_EQ(x.to_host(), solve(context, a, values, parse_options(options)).x);

      solver.set_tolerances({}, 1e-2 * b.norm());
      EXPECT_EQ(solver.solve(b, x).iterations, rough.iterations);
    }
  });
}

TEST(Tolerances, TheLimitOnIterationsCanRiseAndFall) {
  on_every_device([](const Context& context) {
    const auto a = dominant_matrix<double>(stencil(20, 10), Symmetry::none);
    const auto b = random_values<double>(200, 1);
    for (const std::string options :
         {"-ksp_type gmres -pc_type jacobi", "-pc_type jacobi", "-ksp_type gmres"}) {
      Solver<double> solver(a.on(context), options + " -ksp_max_it 2");
      EXPECT_EQ(solve(solver, context, b).report.iterations, 2);
      solver.set_tolerances({}, {}, 10'000);
      EXPECT_EQ(solve(solver, context, b).x, solve(context, a, b, parse_options(options)).x);
      solver.set_tolerances({}, {}, 3);
      EXPECT_EQ(solve(solver, context, b).report.iterations, 3);
    }
  });
}

TEST(Tolerances, ARefusalChangesNone) {
  const Context context = Context::cpu();
  const auto a = dominant_matrix<double>(stencil(20, 10), Symmetry::none);
  const auto b = random_values<double>(200, 1);
  Solver<double> solver(a.on(context));
  expect_refusal([&] { solver.set_tolerances(1.0); }, "-ksp_rtol");
  expect_refusal([&] { solver.set_tolerances(0.5, -1.0); }, "-ksp_atol");
  expect_refusal([&] { solver.set_tolerances(0.5, 0.5, -1); }, "-ksp_max_it");
  solver.set_monitor(
      [&](const Iterate&) { expect_refusal([&] { solver.set_tolerances(0.5); }, "callback"); });
  expect_solved(a, b, solve(solver, context, b));
}

TEST(BlockSize, ReachesTheMultigridThatIsChosen) {
  const Context context = Context::cpu();
  const auto a = Diffusion{.width = 200}.matrix();
  const auto b = random_values<double>(a.rows(), 1);
  const auto chosen = solve(context, a, b, parse_options("-ksp_type cg -mat_block_size 2"));
  expect_solved(a, b, chosen);
  ASSERT_EQ(chosen.report.preconditioner, Preconditioner::gamg);
  const auto iterations_with = [&](const std::string& more) {
    return solve(context, a, b, parse_options(chosen.report.options + more)).report.iterations;
  };
  EXPECT_EQ(chosen.report.attempts.back().iterations, iterations_with(" -mat_block_size 2"));
  EXPECT_NE(chosen.report.attempts.back().iterations, iterations_with(""));

  expect_refusal([&] { Solver<double>(a.on(context), "-mat_block_size 7"); }, "does not divide");
  Solver<double> nested(a.on(context), "-pc_type asm -sub_pc_type pbjacobi -mat_block_size 2");
  nested.set_up();
  EXPECT_THAT(nested.view(), ::testing::HasSubstr("block size 2"));
}

}  // namespace
}  // namespace resolvent::testing
