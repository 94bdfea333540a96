// What is particular to one method, or to the automatic choice.

#include <numbers>

#include "resolvent/conversions.hpp"
#include "resolvent/direct_solve.hpp"
#include "solving.hpp"

namespace resolvent::testing {
namespace {

using ::testing::HasSubstr;

template <class T>
class Choice : public ::testing::Test {};
TYPED_TEST_SUITE(Choice, Scalars);

TYPED_TEST(Choice, IsCgForAHermitianMatrixWhoseDiagonalHasOneSign) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    const auto b = random_values<T>(200, 1);
    const auto chosen_for = [&](const HostMatrix<T>& a) {
      const auto solution = solve(context, a, b, {});
      expect_solved(a, b, solution);
      return solution.report.method;
    };
    auto a = dominant_matrix<T>(stencil(20, 10), Symmetry::hermitian);
    EXPECT_EQ(chosen_for(a), Method::cg);
    for (T& value : a.values) value = -value;
    EXPECT_EQ(chosen_for(a), Method::cg);
    a.values[1] *= 0.9F;
    EXPECT_EQ(chosen_for(a), Method::gmres);
    EXPECT_EQ(chosen_for(dominant_matrix<T>(stencil(20, 10), Symmetry::none)), Method::gmres);
  });
}

TYPED_TEST(Choice, IsMinresForAHermitianMatrixWithADefinitePreconditionerOnly) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    auto a = dominant_matrix<T>(stencil(20, 10), Symmetry::hermitian);
    a.for_each_entry([&](Index row, Index k) {
      if (a.columns[k] == row && row % 3 == 0) a.values[k] *= row % 30 == 0 ? 0 : -1;
    });
    const auto b = random_values<T>(200, 1);
    for (const auto& [options, method] : {std::pair{"", Method::minres},
                                          {"-pc_type none", Method::minres},
                                          {"-pc_type pbjacobi -mat_block_size 20", Method::gmres}}) {
      const auto solution = solve(context, a, b, parse_options(options));
      expect_solved(a, b, solution);
      EXPECT_EQ(solution.report.method, method);
    }
    EXPECT_EQ(solve(context, a, b, parse_options("-ksp_type minres -pc_type pbjacobi -mat_block_size 20"))
                  .report.reason,
              StopReason::indefinite_preconditioner);
  });
}

TEST(Minres, MinimisesTheResidualAsGmresDoes) {
  on_every_device([](const Context& context) {
    const auto a = dominant_matrix<std::complex<double>>(stencil(20, 20), Symmetry::hermitian);
    const auto b = random_values<std::complex<double>>(400, 1);
    const auto after_nine = [&](Method method) {
      return solve(context, a, b,
                   {.method = method, .preconditioner = Preconditioner::none, .max_iterations = 9})
          .report.relative_residual;
    };
    EXPECT_NEAR(after_nine(Method::minres), after_nine(Method::gmres), 1e-12);
  });
}

TEST(Methods, SolveANegativeDefiniteSystem) {
  on_every_device([](const Context& context) {
    auto a = dominant_matrix<double>(stencil(20, 20), Symmetry::hermitian);
    for (double& value : a.values) value = -value;
    const auto b = random_values<double>(400, 1);
    for (const Method method : {Method::fcg, Method::minres, Method::chebyshev}) {
      for (const Preconditioner kind : {Preconditioner::none, Preconditioner::jacobi, Preconditioner::sor}) {
        expect_solved(a, b, solve(context, a, b, {method, kind}));
      }
    }
  });
}

// For the eigenvalue λ, k steps leave Tₖ((θ − λ)/δ) / Tₖ(θ/δ) of the residual; and Richardson's (1 − ωλ)ᵏ.
TEST(PolynomialMethods, ApplyTheirPolynomials) {
  on_every_device([](const Context& context) {
    const auto left_by = [&](const std::string& options) {
      return solve(context, small_matrix<double>({{2}}), {1},
                   parse_options("-pc_type none -ksp_max_it 5 " + options))
          .report.relative_residual;
    };
    EXPECT_NEAR(left_by("-ksp_type chebyshev -ksp_chebyshev_eigenvalues 1,9"),
                std::abs(std::cos(5 * std::acos(0.75))) / std::cosh(5 * std::acosh(1.25)), 1e-14);
    EXPECT_NEAR(left_by("-ksp_type richardson -ksp_richardson_scale 0.1"), std::pow(0.8, 5), 1e-14);
  });
}

TEST(Chebyshev, EstimatesBoundsThatCostFewIterations) {
  on_every_device([](const Context& context) {
    HostMatrix<double> a{stencil(40, 40)};
    a.for_each_entry([&](Index row, Index k) { a.values.push_back(a.columns[k] == row ? 4 : -1); });
    const auto b = random_values<double>(1600, 1);
    const double reach = std::cos(std::numbers::pi / 41);
    const auto exact = solve(
        context, a, b, {.method = Method::chebyshev, .chebyshev_eigenvalues = {{1 - reach, 1 + reach}}});
    const auto estimated = solve(context, a, b, {.method = Method::chebyshev});
    expect_solved(a, b, estimated);
    EXPECT_LE(estimated.report.iterations, 1.25 * exact.report.iterations);
  });
}

TEST(Chebyshev, NamesWrongBoundsAndAnIndefiniteMatrix) {
  on_every_device([](const Context& context) {
    const auto with = [&](double corner, const std::string& options) {
      return solve(context, small_matrix<double>({{1, 0}, {0, corner}}), {1, 1},
                   parse_options("-ksp_type chebyshev -pc_type none " + options))
          .report.reason;
    };
    EXPECT_EQ(with(9, ""), StopReason::converged);
    EXPECT_EQ(with(9, "-ksp_chebyshev_eigenvalues 1,2"), StopReason::diverged);
    EXPECT_EQ(with(-9, ""), StopReason::indefinite_matrix);
  });
}

TEST(Cg, NamesAnIndefiniteMatrix) {
  on_every_device([](const Context& context) {
    const auto a = small_matrix<double>({{1, 3, 0}, {3, 1, 3}, {0, 3, 1}});
    EXPECT_EQ(solve(context, a, {1, 0, 0}, {.method = Method::cg}).report.reason,
              StopReason::indefinite_matrix);
  });
}

TEST(Cg, NamesAnIndefinitePreconditioner) {
  on_every_device([](const Context& context) {
    const auto a = small_matrix<double>({{1, 0.5}, {0.5, -1}});
    EXPECT_EQ(solve(context, a, {1, 1}, parse_options("-ksp_type cg -pc_type jacobi")).report.reason,
              StopReason::indefinite_preconditioner);
  });
}

// The Krylov space has as many dimensions as there are distinct eigenvalues.
TEST(Methods, EndInAsManyIterationsAsThereAreEigenvalues) {
  on_every_device([](const Context& context) {
    HostMatrix<double> a{{600}};
    for (int row = 0; row < 600; ++row) {
      a.columns.push_back(row);
      a.values.push_back(1 + row % 5);
      a.offsets.push_back(row + 1);
    }
    const auto b = random_values<double>(600, 1);
    for (const Method method : {Method::cg, Method::minres, Method::bcgs, Method::gmres, Method::lsqr}) {
      EXPECT_EQ(solve(context, a, b, {method, Preconditioner::none}).report.iterations, 5);
      EXPECT_EQ(solve(context, a, b, {method, Preconditioner::jacobi}).report.iterations, 1);
    }
  });
}

// A cyclic shift gives GMRES nothing until its last iteration.
TEST(Gmres, StagnatesOnlyIfItRestartsTooSoon) {
  on_every_device([](const Context& context) {
    std::vector<std::vector<double>> rows(40, std::vector<double>(40));
    for (int row = 0; row < 40; ++row) rows[row][(row + 1) % 40] = 1;
    const auto a = small_matrix<double>(rows);
    const auto with = [&](const char* options) { return solve(context, a, rows[0], parse_options(options)); };
    EXPECT_EQ(with("-ksp_type gmres -pc_type jacobi").report.reason, StopReason::stagnated);
    const auto solution = with("-ksp_type gmres -pc_type jacobi -ksp_gmres_restart 40");
    expect_solved(a, rows[0], solution);
    EXPECT_EQ(solution.report.iterations, 40);
  });
}

// One pass of classical Gram-Schmidt loses orthogonality here, and then needs more than one cycle.
TEST(Gmres, KeepsItsBasisOrthogonalOnAnIllConditionedMatrix) {
  on_every_device([](const Context& context) {
    auto a = with_random_values<double>(stencil(1, 100));
    a.for_each_entry([&](Index row, Index k) {
      a.values[k] = (a.columns[k] == row ? 2 : a.values[k]) * std::pow(1e-7, static_cast<double>(row) / 99);
    });
    const std::vector<double> b(100, 1);
    const auto solution =
        solve(context, a, b, parse_options("-ksp_type gmres -pc_type none -ksp_gmres_restart 100"));
    EXPECT_LE(a.relative_residual(b, solution.x), 2e-8);
    EXPECT_LE(solution.report.iterations, 100);
  });
}

// The CPU sweeps the basis in tiles, which its threads share out. The rows fill no whole tile or register.
TEST(Gmres, TakesTheSameStepsOnAnyNumberOfThreadsAsOnAnAccelerator) {
  const auto compare = []<class T>(T /*scalar*/) {
    auto a = dominant_matrix<T>(stencil(163, 161), Symmetry::none);
    a.for_each_entry([&](Index row, Index k) {
      if (a.columns[k] == row) a.values[k] *= 0.3;
    });
    const auto b = random_values<T>(a.rows(), 1);
    const SolverOptions options = parse_options("-ksp_type gmres -pc_type jacobi -ksp_max_it 19");
    const auto expected = solve(Context::simulated(), a, b, options);
    ASSERT_EQ(expected.report.iterations, 19);
    for (const int threads : {1, 3}) {
      const auto found = solve(Context::cpu(threads), a, b, options);
      double error = 0;
      for (Index row = 0; row < a.rows(); ++row)
        error = std::max(error, std::abs(found.x[row] - expected.x[row]));
      EXPECT_LE(error, 1e-9);
    }
  };
  compare(double{});
  compare(std::complex<double>{});
}

TEST(FlexibleMethods, FollowTheirPlainFormsWithAFixedPreconditioner) {
  on_every_device([](const Context& context) {
    const auto a = dominant_matrix<std::complex<double>>(stencil(20, 20), Symmetry::hermitian);
    const auto b = random_values<std::complex<double>>(400, 1);
    const auto after_five = [&](Method method) {
      return solve(context, a, b,
                   {.method = method, .preconditioner = Preconditioner::sor, .max_iterations = 5})
          .report.relative_residual;
    };
    EXPECT_NEAR(after_five(Method::fcg), after_five(Method::cg), 1e-9);
    EXPECT_NEAR(after_five(Method::fgmres), after_five(Method::gmres), 1e-12);
  });
}

TEST(Solver, KeepsItsWorkspaceAcrossNewValuesWhereThePreconditionerAllows) {
  on_every_device([](const Context& context) {
    SparseMatrix<double> a = dominant_matrix<double>(stencil(20, 20), Symmetry::hermitian).on(context);
    Solver<double> solver(a, "-ksp_type cg -pc_type jacobi");
    const Vector<double> b(context, random_values<double>(400, 1));
    Vector<double> x(context, 400);
    ASSERT_TRUE(solver.solve(b, x).converged());
    const double norm = x.norm();
    a.scale(2);
    const Tally tally(context);
    ASSERT_TRUE(solver.solve(b, x).converged());
    EXPECT_EQ(tally.allocations(), 2);  // Scratch memory, for the rows' norms and the diagonal.
    EXPECT_NEAR(x.norm(), norm / 2, 1e-12);
  });
}

TEST(Solver, DescribesItself) {
  const Context context = Context::cpu();
  const auto a = dominant_matrix<double>(stencil(20, 20), Symmetry::none);
  Solver<double> solver(a.on(context), "-pc_type pbjacobi -mat_block_size 4 -ksp_gmres_restart 12 -ksp_view");
  EXPECT_THAT(solver.view(), HasSubstr("method: not yet chosen\n"));
  ::testing::internal::CaptureStdout();
  solve(solver, context, random_values<double>(400, 1));
  EXPECT_EQ(::testing::internal::GetCapturedStdout(), solver.view());
  EXPECT_EQ(solver.view(),
            "matrix: 400 × 400, 1920 entries, on cpu\n"
            "method: gmres (chosen)\n  restart 12\n"
            "preconditioner: pbjacobi\n  block size 4\n"
            "tolerances: relative 1e-08, absolute 0, at most 10000 iterations\n");
}

TEST(Solver, StopsAtTheAbsoluteTolerance) {
  on_every_device([](const Context& context) {
    const auto a = dominant_matrix<double>(stencil(20, 20), Symmetry::hermitian);
    const std::vector<double> b(400, 5);  // ‖b‖ = 100
    const auto [report, x] = solve(context, a, b, parse_options("-ksp_atol 0.1 -pc_type jacobi"));
    EXPECT_TRUE(report.converged());
    EXPECT_LE(a.relative_residual(b, x), 1e-3);
    EXPECT_GE(a.relative_residual(b, x), 1e-4);
  });
}

TEST(Solver, SolvesLargeSystemsWithLongRowsAndManyRightHandSides) {
  on_every_device([](const Context& context) {
    const int width = context.device() == Device::gpu ? 600 : 40;
    const auto a =
        dominant_matrix<double>(with_row_of_length(stencil(width, width), 5, 1500), Symmetry::none);
    DenseMatrix<double> b(context, a.rows(), 19);
    DenseMatrix<double> x(context, a.rows(), 19);
    b.set_random(1);
    for (const char* options : {"-ksp_type bcgs -pc_type jacobi", "-ksp_type gmres -pc_type jacobi"}) {
      const std::vector<Report> reports = Solver<double>(a.on(context), options).solve(b, x);
      for (const int j : {0, 15, 16, 18}) {
        expect_solved(a, b.column(j).to_host(), {reports.at(j), x.column(j).to_host()});
      }
    }
  });
}

TEST(Solver, MultipliesAllRightHandSidesAtOnce) {
  on_every_device([](const Context& context) {
    const SparseMatrix<double> a = dominant_matrix<double>(stencil(20, 20), Symmetry::hermitian).on(context);
    const auto products_for = [&](Method method, Index columns) {
      DenseMatrix<double> b(context, 400, columns);
      DenseMatrix<double> x(context, 400, columns);
      b.set_random(1);
      context.start_log();
      std::ignore = Solver<double>(a, {.method = method, .max_iterations = 5}).solve(b, x);
      Index calls = 0;
      for (const LogEntry& entry : context.stop_log().entries) {
        if (entry.operation.starts_with("sparse product")) calls += entry.calls;
      }
      return calls;
    };
    for (const Method method : {Method::cg, Method::minres, Method::gmres, Method::lsqr, Method::chebyshev}) {
      EXPECT_GT(products_for(method, 2), 5);
      EXPECT_EQ(products_for(method, 16), products_for(method, 2));
    }
  });
}

TEST(Solver, RefusesAnXThatWrapsTheMemoryOfB) {
  on_every_device([](const Context& context) {
    std::vector<double> users{1, 2};
    const auto wrapped = [&] { return Vector<double>::wrap(context, users.data(), 2, Memory::host); };
    Solver<double> solver(small_matrix<double>({{2, 0}, {0, 2}}).on(context));
    EXPECT_THROW(std::ignore = solver.solve(wrapped(), wrapped()), AccessError);
    EXPECT_EQ(users, (std::vector{1.0, 2.0}));
  });
}

TEST(Solver, IsNotFooledByRoundingInSinglePrecision) {
  on_every_device([](const Context& context) {
    const auto a = small_matrix<float>({{3, 1}, {1, 2}});
    for (unsigned seed = 0; seed < 20; ++seed) {
      const auto b = random_values<float>(2, seed);
      const auto [report, x] = solve(context, a, b, {.relative_tolerance = 1e-10});
      EXPECT_NEAR(report.relative_residual, a.relative_residual(b, x), 1e-13);
      Vector<float> direct(context, 2);
      const Report dense = direct_solve(to_dense(a.on(context)), Vector<float>(context, b), direct,
                                        {.relative_tolerance = 1e-10});
      EXPECT_NEAR(dense.relative_residual, a.relative_residual(b, direct.to_host()), 1e-13);
    }
  });
}

TEST(Solver, UsesTheFormatNamed) {
  on_every_device([](const Context& context) {
    const auto a = dominant_matrix<double>(stencil(20, 20), Symmetry::hermitian);
    const std::vector<double> b(400, 1);
    for (const std::string format : {"csr", "ell", "sell"}) {
      context.start_log();
      expect_solved(a, b, solve(context, a, b, parse_options("-ksp_type cg -mat_format " + format)));
      EXPECT_EQ(to_string(context.stop_log()).find("(packed)") == std::string::npos, format == "csr");
    }
  });
}

TEST(Solver, RefusesWhatDoesNotFitAndLeavesXAlone) {
  const Context context = Context::simulated();
  const auto rectangular = with_random_values<double>(scattered(3, 4, 1, 1, 4)).on(context);
  expect_refusal([&] { Solver<double>(rectangular, "-ksp_type gmres"); },
                 "3 × 4, but gmres needs a square one");

  Solver<double> solver(small_matrix<double>({{1, 0}, {0, 1}}).on(context));
  Vector<double> x(context, std::vector{3.0, 4.0});
  EXPECT_THROW(std::ignore = solver.solve(Vector<double>(context, 3), x), InputError);
  EXPECT_THROW(std::ignore = solver.solve(Vector<double>(Context::cpu(), 2), x), InputError);
  EXPECT_THROW(std::ignore = solver.solve(x, x), AccessError);
  EXPECT_EQ(x.to_host(), (std::vector{3.0, 4.0}));
}

}  // namespace
}  // namespace resolvent::testing
