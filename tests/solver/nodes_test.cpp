// A solver as a tree: its nodes, its options, and transposed solves through it.

#include "multigrid/problems.hpp"
#include "resolvent/conversions.hpp"
#include "resolvent/direct_solve.hpp"
#include "resolvent/sparse_operations.hpp"
#include "solver/hard_systems.hpp"
#include "solver/node_contract.hpp"

namespace resolvent::testing {
namespace {

using ::testing::HasSubstr;

TEST(Nodes, EveryPreconditionerKeepsTheContractAloneAndNested) {
  on_every_device([](const Context& context) {
    expect_contract_of_preconditioners(RowLayout::even(context, contract_rows));
  });
}

TEST(Nodes, EveryMethodKeepsItAsAnInnerSolve) {
  on_every_device([](const Context& context) {
    expect_contract_of_inner_methods(RowLayout::even(context, contract_rows));
  });
}

TEST(Nodes, TheOuterMethodIsFlexibleWhereOneVaries) {
  const auto a = Diffusion{.width = 16}.matrix();
  const auto b = random_values<double>(a.rows(), 1);
  for (const auto& [options, method] : std::vector<std::pair<const char*, Method>>{
           {"-pc_type ksp -ksp_ksp_max_it 3", Method::fcg},
           {"-pc_type ksp -ksp_ksp_type bcgs -ksp_ksp_max_it 3", Method::fgmres},
           {"-pc_type composite -pc_composite_pcs jacobi,ksp -sub_1_ksp_ksp_max_it 2", Method::fcg},
           {"-pc_type ksp -ksp_ksp_type chebyshev -ksp_ksp_max_it 3 -ksp_ksp_rtol 0", Method::cg},
           {"-pc_type composite -pc_composite_type multiplicative -pc_composite_pcs jacobi,icc",
            Method::gmres}}) {
    const auto solution = solve(Context::cpu(), a, b, parse_options(options));
    expect_solved(a, b, solution);
    EXPECT_EQ(solution.report.method, method) << options;
  }
}

TEST(Nodes, AnInnerSolveMeetsItsOwnToleranceThroughRestarts) {
  const auto a = Diffusion{.width = 16}.matrix();
  const auto r = random_values<double>(a.rows(), 1);
  on_every_device([&](const Context& context) {
    for (const std::string limit : {"30", "500"}) {
      Solver<double> solver(a.on(context),
                            "-pc_type ksp -ksp_ksp_type gmres -ksp_ksp_gmres_restart 4 -ksp_pc_type sor "
                            "-ksp_ksp_rtol 1e-2 -ksp_ksp_max_it " +
                                limit);
      Vector<double> z(context, a.rows());
      solver.precondition(Vector<double>(context, r), z);
      EXPECT_LE(a.relative_residual(r, z.to_host()), 1e-2);
      EXPECT_GE(a.relative_residual(r, z.to_host()), 2e-3);
    }
  });
}

TEST(Nodes, AShortInnerSolveNeverWaitsForTheHost) {
  on_every_device([](const Context& context) {
    const auto a = Diffusion{.width = 16}.matrix();
    Solver<double> solver(a.on(context),
                          "-pc_type ksp -ksp_ksp_type cg -ksp_ksp_max_it 4 -ksp_pc_type jacobi");
    DenseMatrix<double> r(context, a.rows(), 5);
    DenseMatrix<double> z(context, a.rows(), 5);
    r.set_random(1);
    solver.precondition(r, z);
    const Tally tally(context);
    solver.precondition(r, z);
    EXPECT_EQ(tally.waits() + tally.downloads() + tally.uploads() + tally.allocations(), 0);
  });
}

// By its plain residual, the inner solve would stop once the penalised rows were met.
TEST(Nodes, AnInnerSolveSeesThroughPenaltyRows) {
  const KnownSystem system = penalised_grid(20, 1e30L);
  on_every_device([&](const Context& context) {
    for (const std::string method : {"cg", "gmres"}) {
      const auto [report, x] =
          solve(context, system.matrix<double>(), system.rhs<double>(),
                parse_options("-pc_type ksp -ksp_pc_type jacobi -ksp_ksp_type " + method));
      EXPECT_TRUE(report.converged());
      EXPECT_LE(report.iterations, 4);
      EXPECT_LE(system.error_of(x), allowed_error<double>);
    }
  });
}

TEST(Nodes, AShellIsGivenItsOwnMatrixAndNewValues) {
  const auto host = Diffusion{.width = 20}.matrix();
  const auto b = random_values<double>(host.rows(), 1);
  on_every_device([&](const Context& context) {
    SparseMatrix<double> a = host.on(context);
    Solver<double> solver(a, "-ksp_type cg -pc_gamg_coarse_eq_limit 100 -mg_coarse_pc_type shell");
    expect_refusal([&] { solve(solver, context, b); }, "-mg_coarse_pc_type shell needs a function");
    std::optional<Solver<double>> coarse;
    int set_ups = 0;
    const ShellPreconditioner<double> shell{
        .apply = [&](const Vector<double>& r, Vector<double>& z) { coarse->precondition(r, z); },
        .set_up =
            [&](const SparseMatrix<double>& matrix) {
              EXPECT_LT(matrix.rows(), host.rows());
              coarse.emplace(matrix, "-pc_type cholesky");
              ++set_ups;
            }};
    expect_refusal([&] { solver.set_preconditioner("sub_", shell); }, "no -sub_pc_type shell");
    solver.set_preconditioner("mg_coarse_", shell);
    expect_solved(host, b, solve(solver, context, b));
    a.values().scale(2);
    expect_solved(times(2, host), b, solve(solver, context, b));
    EXPECT_EQ(set_ups, 2);
    Vector<double> x(context, host.rows());
    expect_refusal([&] { std::ignore = solver.solve(Vector<double>(context, b), x, Form::adjoint); },
                   "apply_adjoint");
    EXPECT_TRUE(solve(solver, context, b).report.converged());
  });
}

TEST(Nodes, ALostPivotDeepInTheTreeIsReported) {
  const auto a = small_matrix<double>({{1, 1}, {1, 1}});
  const Report report =
      solve(Context::cpu(), a, {1, 0}, parse_options("-pc_type ksp -ksp_pc_type bjacobi -ksp_sub_pc_type lu"))
          .report;
  EXPECT_EQ(report.reason, StopReason::preconditioner_failed);
  Solver<double> solver(a.on(Context::cpu()), "-pc_type lu");
  EXPECT_THROW(solver.set_up(), FactorisationError);
}

// Left alone, these iterations would take hours.
TEST(Nodes, AHeartbeatReachesInnerSolves) {
  const Context context = Context::cpu();
  const auto a = Diffusion{.width = 200}.matrix();
  Solver<double> solver(
      a.on(context),
      "-ksp_type fgmres -pc_type ksp -ksp_ksp_type richardson -ksp_pc_type ksp "
      "-ksp_ksp_ksp_type richardson -ksp_ksp_pc_type jacobi -ksp_ksp_ksp_rtol 0 -ksp_ksp_rtol 0");
  int beats = 0;
  solver.set_heartbeat([&](const Iterate& /*at*/) { return ++beats != 2; });
  EXPECT_EQ(solve(solver, context, random_values<double>(a.rows(), 1)).report.reason,
            StopReason::interrupted);
}

TEST(Nodes, AnInnerNullSpaceIsCheckedAndUsed) {
  const Context context = Context::cpu();
  const SolverOptions options =
      parse_options("-pc_type ksp -ksp_ksp_constant_null_space -ksp_pc_type jacobi");
  const auto floating = Diffusion{.width = 8, .wall = 0}.matrix();
  std::vector<double> b(64);
  b.front() = 1;
  b.back() = -1;
  expect_solved(floating, b, solve(context, floating, b, options));
  expect_refusal([&] { solve(context, Diffusion{.width = 8}.matrix(), b, options); },
                 "-ksp_ksp_constant_null_space: null vector 0");
}

TEST(Nodes, ASolverGoesOnFollowingADerivedMatrixThatWasMoved) {
  const Context context = Context::cpu();
  const auto host = Diffusion{.width = 8}.matrix();
  SparseMatrix<double> a = host.on(context);
  DerivedMatrix<double> flipped = transpose(a);
  Solver<double> solver(flipped);
  const SparseMatrix<double> kept = std::move(flipped);
  a.scale(2);
  const auto b = random_values<double>(64, 1);
  expect_solved(times(2, host), b, solve(solver, context, b));
}

TEST(Nodes, TheViewShowsTheTree) {
  Solver<double> solver(Diffusion{.width = 16}.matrix().on(Context::cpu()),
                        "-pc_type bjacobi -sub_pc_type ksp -sub_ksp_ksp_type cg -sub_ksp_pc_type gamg");
  solver.set_up();
  EXPECT_THAT(solver.view(), HasSubstr("\n  preconditioner (-sub_): ksp\n    method (-sub_ksp_): cg\n"));
  EXPECT_THAT(solver.view(),
              HasSubstr("\n      preconditioner (-sub_ksp_): gamg\n        smoothed aggregation"));
}

TEST(Nodes, OptionsWithNoEffectAreRefusedAtAnyDepth) {
  for (const auto& wrong : std::vector<std::pair<const char*, const char*>>{
           {"-ksp_type cg -ksp_gmres_restart 5", "-ksp_gmres_restart would have no effect with -ksp_type cg"},
           {"-ksp_type cg -ksp_gmres_restart 30", "-ksp_gmres_restart would have no effect"},
           {"-pc_type jacobi -pc_gamg_type agg", "it goes only with -pc_type gamg"},
           {"-pc_gamg_type classical", "PETSc's -pc_gamg_type classical is unsupported"},
           {"-ksp_pc_type jacobi", "the prefix -ksp_ would have no effect"},
           {"-pc_type ksp -ksp_pc_type sor -ksp_pc_asm_overlap 1",
            "-ksp_pc_asm_overlap would have no effect with -ksp_pc_type sor"},
           {"-pc_type ksp -ksp_ksp_initial_guess_nonzero", "no effect on an inner solver"},
           {"-pc_type ksp -ksp_ksp_rtol 2", "among the -ksp_ options, the option -ksp_rtol must be"},
           {"-pc_type ksp -ksp_ksp_rtoll 0.1", "the nearest is -ksp_ksp_rtol"},
           {"-sub_ksp_ksp_divtol 3", "PETSc's option -sub_ksp_ksp_divtol is unsupported"},
           {"-mg_coarse_pc_type redundant", "take -mg_coarse_pc_type lu"},
           {"-pc_type ksp -ksp_ksp_max_it 0", "at least 1"},
           {"-pc_type composite", "needs its parts"},
           {"-pc_type composite -pc_composite_pcs ilu,jacoby", "not 'jacoby'"},
           {"-pc_type composite -pc_composite_pcs ilu -sub_1_pc_type lu",
            "the prefix -sub_1_ would have no effect"},
           {"-pc_type composite -pc_composite_pcs ilu -sub_0_pc_type lu", "contradicts"},
           {"-pc_type composite -pc_composite_pcs ilu -sub_0_ksp_type cg", "without -sub_0_pc_type ksp"},
           {"-pc_gamg_precision single -mg_coarse_pc_type lu", "which need full"}}) {
    expect_refusal([&] { parse_options(wrong.first); }, wrong.second);
  }
  EXPECT_EQ(named_preconditioner(parse_options("-pc_gamg_type agg -pc_mg_cycle_type v")),
            Preconditioner::gamg);
  EXPECT_TRUE(
      uses_preconditioner(parse_options("-sub_pc_type ksp -sub_ksp_pc_type gamg"), Preconditioner::gamg));
}

TEST(Nodes, AFailedSolveThrowsOnRequest) {
  const auto a = Diffusion{.width = 16}.matrix();
  const auto b = random_values<double>(a.rows(), 1);
  const Context context = Context::cpu();
  Solver<double> solver(a.on(context),
                        "-ksp_type cg -pc_type none -ksp_max_it 2 -ksp_error_if_not_converged");
  EXPECT_THAT([&] { solve(solver, context, b); },
              ::testing::ThrowsMessage<ConvergenceError>(HasSubstr("iteration limit")));
  solver.set_tolerances({}, {}, 1000);
  expect_solved(a, b, solve(solver, context, b));
}

TEST(TransposedSolves, ReuseTheSetUpThatWasAskedFor) {
  const auto a = dominant_matrix<double>(stencil(23, 19), Symmetry::none);
  on_every_device([&](const Context& context) {
    Solver<double> solver(a.on(context), "-ksp_type fgmres -pc_type gamg");
    solver.set_up();
    const Vector<double> b(context, random_values<double>(a.rows(), 1));
    Vector<double> x(context, a.rows());
    EXPECT_EQ(solver.solve(b, x).setup_seconds, 0);
    context.start_log();
    EXPECT_TRUE(solver.solve(b, x, Form::transposed).converged());
    for (const auto& entry : context.stop_log().entries) EXPECT_NE(entry.operation, "gamg build");
  });
}

TEST(TransposedSolves, AlternateWithPlainOnesOfOtherWidths) {
  const auto a = dominant_matrix<double>(stencil(23, 19), Symmetry::none);
  on_every_device([&](const Context& context) {
    const SparseMatrix<double> matrix = a.on(context);
    Solver<double> solver(matrix, "-pc_type gamg -pc_gamg_coarse_eq_limit 20");
    DenseMatrix<double> wide(context, a.rows(), 4);
    DenseMatrix<double> x(context, a.rows(), 4);
    wide.set_random(1);
    solver.precondition(wide, x);
    const auto b = random_values<double>(a.rows(), 1);
    const auto first = solve(solver, context, b);
    for (const Report& report : solver.solve(wide, x, Form::adjoint)) EXPECT_TRUE(report.converged());
    EXPECT_TRUE(solve(solver, context, b).x == first.x);
  });
}

TEST(TransposedSolves, NeverSucceedOnValuesThatWereOverwrittenUnseen) {
  auto a = dominant_matrix<double>(stencil(9, 8), Symmetry::none);
  const Context context = Context::cpu();
  const auto matrix =
      SparseMatrix<double>::wrap_csr(context, 72, 72, a.offsets, a.columns, a.values, Memory::host);
  Solver<double> solver(matrix, "-ksp_type gmres -pc_type ilu");
  const Vector<double> b(context, random_values<double>(72, 1));
  Vector<double> before(context, 72);
  Vector<double> after(context, 72);
  ASSERT_TRUE(solver.solve(b, before, Form::transposed).converged());
  for (double& value : a.values) value *= 1.25;
  ASSERT_TRUE(solver.solve(b, after, Form::transposed).converged());
  before.axpy(-1.25, after);
  EXPECT_LE(before.norm(), 1e-5 * after.norm());
}

// The columns of A are then the rows that hide the others.
TEST(TransposedSolves, AreCheckedWithTheirOwnRows) {
  KnownSystem system = penalised_grid(16, 1e3L);
  for (Index row = 0; row < 256; row += 7) system.scale_row(row, 1e18L);
  on_every_device([&](const Context& context) {
    const SparseMatrix<double> flipped = transpose(system.matrix<double>().on(context));
    for (const char* options : {"", "-ksp_type gmres -pc_type ilu", "-pc_type lu"}) {
      Vector<double> x(context, 256);
      const Report report = Solver<double>(flipped, options)
                                .solve(Vector<double>(context, system.rhs<double>()), x, Form::transposed);
      EXPECT_TRUE(report.converged()) << options;
      EXPECT_LE(system.error_of(x.to_host()), allowed_error<double>) << options;
    }
  });
}

TEST(TransposedSolves, TurnLeastSquaresIntoLeastNormAndBack) {
  const auto wide = small_matrix<double>({{4, 1, 0, 2, -1}, {0, 3, 1, 0, 2}, {1, 0, 5, -2, 1}});
  on_every_device([&](const Context& context) {
    const SparseMatrix<double> a = wide.on(context);
    const SparseMatrix<double> tall = transpose(a);
    for (const char* options : {"", "-pc_type none", "-pc_type cholesky"}) {
      for (const auto& [stored, meant] : {std::pair(&a, &tall), std::pair(&tall, &a)}) {
        const Vector<double> b(context, random_values<double>(meant->rows(), 1));
        Vector<double> x(context, meant->cols());
        Vector<double> right(context, meant->cols());
        ASSERT_TRUE(direct_solve(to_dense(*meant), b, right).converged());
        EXPECT_TRUE(Solver<double>(*stored, options).solve(b, x, Form::adjoint).converged()) << options;
        x.axpy(-1, right);
        EXPECT_LE(x.norm(), 1e-4 * right.norm()) << options;
      }
    }
  });
}

TEST(TransposedSolves, TakeAnOperatorsAdjointAndTheOtherNullSpace) {
  // Rows scaled by d leave the ones a null vector of A, and make 1 / d that of Aᵀ.
  const KnownSystem grid = insulated_grid(8);
  const auto host =
      scaled_entries<double>(grid.matrix<double>(), [](Index row, Index /*col*/) { return 1.0 + row % 3; });
  on_every_device([&](const Context& context) {
    const SparseMatrix<double> a = host.on(context);
    DenseMatrix<double> ones(context, 64, 1);
    DenseMatrix<double> left(context, 64, 1);
    ones.set(1);
    for (Index row = 0; row < 64; ++row) left.column(0).host_modify()[row] = 1 / (1.0 + row % 3);
    Vector<double> right(context, random_values<double>(64, 1));
    right.axpy(-dot(left.column(0), right) / dot(left.column(0), left.column(0)), left.column(0));
    Vector<double> b(context, 64);
    a.multiply(right, b, {.form = Form::transposed});

    Solver<double> solver(operator_of(a), "-pc_type ksp -ksp_pc_type none -ksp_ksp_max_it 10");
    solver.set_null_space(ones, left);
    Vector<double> x(context, 64);
    EXPECT_TRUE(solver.solve(b, x, Form::transposed).converged());
    x.axpy(-1, right);
    EXPECT_LE(x.norm(), 1e-5 * right.norm());
  });
}

}  // namespace
}  // namespace resolvent::testing
