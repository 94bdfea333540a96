// What every method promises, with every preconditioner, scalar type and device.

#include "backend/simulated/simulated_backend.hpp"
#include "core/internals.hpp"
#include "solving.hpp"

namespace resolvent::testing {
namespace {

using ::testing::Each;

constexpr std::array configurations{
    "-ksp_type cg -pc_type none",
    "-ksp_type cg -pc_type jacobi",
    "-ksp_type cg -pc_type none -mat_format auto",  // A named format keeps it out of the resident kernel.
    "-ksp_type cg -pc_type jacobi -mat_format auto",
    "-ksp_type cg -pc_type none -ksp_cg_single_reduction",
    "-ksp_type cg -pc_type jacobi -ksp_cg_single_reduction",
    "-ksp_type cg -pc_type bjacobi -ksp_cg_single_reduction",
    "-ksp_type bcgs -pc_type none",
    "-ksp_type bcgs -pc_type jacobi",
    "-ksp_type bcgs -pc_type jacobi -ksp_pc_side left",
    "-ksp_type gmres -pc_type none",
    "-ksp_type gmres -pc_type jacobi",
    "-ksp_type gmres -pc_type jacobi -ksp_pc_side left -ksp_gmres_restart 19",
    "-ksp_type cg -pc_type icc -pc_factor_mat_ordering_type multicolor",
    "-ksp_type gmres -pc_type ilu -pc_factor_mat_ordering_type multicolor -ksp_gmres_restart 9",
    "-ksp_type cg -pc_type sor -pc_sor_omega 1.2",
    "-ksp_type bcgs -pc_type ilu -pc_factor_mat_ordering_type natural",
    "-ksp_type gmres -pc_type ilu -pc_factor_drop_tolerance 0.1 -ksp_pc_side left",
    "-ksp_type gmres -pc_type pbjacobi -mat_block_size 19",
    "-ksp_type cg -pc_type gamg -pc_gamg_reuse rebuild -pc_gamg_coarse_eq_limit 20",
    "-ksp_type fgmres -pc_type gamg -pc_gamg_reuse rebuild -pc_gamg_coarse_eq_limit 20",
    "-ksp_type fcg -pc_type jacobi",
    "-ksp_type fcg -pc_type pbjacobi -mat_block_size 19",
    "-ksp_type fgmres -pc_type jacobi",
    "-ksp_type fgmres -pc_type sor -ksp_gmres_restart 7",
    "-ksp_type minres -pc_type none",
    "-ksp_type minres -pc_type jacobi",
    "-ksp_type minres -pc_type icc -pc_factor_mat_ordering_type natural",
    "-ksp_type lsqr -pc_type none",
    "-ksp_type lsqr -pc_type jacobi",
    "-ksp_type lsqr -pc_type pbjacobi -mat_block_size 19",
    "-ksp_type chebyshev -pc_type none -ksp_chebyshev_eigenvalues 0.3,70",
    "-ksp_type chebyshev -pc_type jacobi",
    "-ksp_type chebyshev -pc_type sor",
    "-ksp_type richardson -pc_type jacobi -ksp_richardson_scale 0.9",
    "-ksp_type richardson -pc_type ilu -pc_factor_mat_ordering_type natural",
};

bool needs_definite(const SolverOptions& options) {
  return options.method == Method::cg || options.method == Method::fcg || options.method == Method::chebyshev;
}

bool needs_hermitian(const SolverOptions& options) {
  return needs_definite(options) || options.method == Method::minres;
}

template <class T>
struct Case {
  Context context;
  SolverOptions options;
  HostMatrix<T> a =
      dominant_matrix<T>(stencil(23, 19), needs_hermitian(options) ? Symmetry::hermitian : Symmetry::none);
  std::vector<T> b = random_values<T>(a.rows(), 1);

  Solution<T> solve() const { return testing::solve(context, a, b, options); }
};

template <class T>
class Contract : public ::testing::Test {
 protected:
  static void for_each_case(const std::function<void(Case<T>)>& test) {
    on_every_device([&](const Context& context) {
      for (const char* options : configurations) {
        SCOPED_TRACE(options);
        test({context, parse_options(options)});
      }
    });
  }
};
TYPED_TEST_SUITE(Contract, Scalars);

TYPED_TEST(Contract, SolvesWithWhatWasNamed) {
  this->for_each_case([](const auto& c) {
    const auto solution = c.solve();
    expect_solved(c.a, c.b, solution);
    EXPECT_EQ(solution.report.method, c.options.method);
    EXPECT_EQ(solution.report.preconditioner, c.options.preconditioner);
    EXPECT_EQ(solution.report.device, c.context.device());
  });
}

TYPED_TEST(Contract, TwoRunsGiveTheSameBits) {
  this->for_each_case([](const auto& c) {
    Solver<TypeParam> solver(c.a.on(c.context), c.options);
    const auto first = solve(solver, c.context, c.b);
    EXPECT_TRUE(solve(solver, c.context, c.b).x == first.x);
    EXPECT_TRUE(c.solve().x == first.x);

    c.context.start_log();  // Which runs the iterations one by one, with no graph.
    EXPECT_TRUE(c.solve().x == first.x);
    c.context.stop_log();
  });
}

TYPED_TEST(Contract, AMonitorSeesEveryIterationAndChangesNothing) {
  this->for_each_case([](const auto& c) {
    Solver<TypeParam> solver(c.a.on(c.context), c.options);
    std::vector<Iterate> seen;
    solver.set_monitor([&](const Iterate& iterate) { seen.push_back(iterate); });
    const auto [report, x] = solve(solver, c.context, c.b);
    EXPECT_TRUE(x == c.solve().x);
    ASSERT_EQ(std::ssize(seen), report.iterations + 1);
    for (Index k = 0; k <= report.iterations; ++k) EXPECT_EQ(seen[k].iteration, k);
    EXPECT_EQ(seen.front().relative_residual, 1);
    EXPECT_LE(seen.back().relative_residual, 1.1 * tolerance<TypeParam>);
  });
}

// A solve that iterates, however long, so neither allocates nor copies.
TYPED_TEST(Contract, ASecondSolveAllocatesAndCopiesNothing) {
  this->for_each_case([](const auto& c) {
    Solver<TypeParam> solver(c.a.on(c.context), c.options);
    const Vector<TypeParam> b(c.context, c.b);
    Vector<TypeParam> x(c.context, b.size());
    ASSERT_TRUE(solver.solve(b, x).converged());
    const Tally tally(c.context);
    const Report report = solver.solve(b, x);
    EXPECT_GT(report.iterations, 3);
    EXPECT_EQ(report.setup_seconds, 0);
    EXPECT_EQ(tally.allocations(), 0);
    EXPECT_EQ(tally.downloads(), 0);
    EXPECT_EQ(tally.uploads(), 0);
  });
}

TYPED_TEST(Contract, AZeroRightHandSideGivesZero) {
  this->for_each_case([](auto c) {
    std::ranges::fill(c.b, 0);
    for (const bool guess : {false, true}) {
      c.options.use_initial_guess = guess;
      const auto [report, x] = c.solve();
      EXPECT_EQ(report.reason, StopReason::converged);
      EXPECT_EQ(report.iterations, 0);
      EXPECT_THAT(x, Each(TypeParam{}));
    }
  });
}

TYPED_TEST(Contract, TheSizeOfBDoesNotMatter) {
  this->for_each_case([](const auto& ordinary) {
    const double tiny = std::is_same_v<Real<TypeParam>, float> ? 1e-28 : 1e-200;
    const Index iterations = ordinary.solve().report.iterations;
    for (const double scale : {tiny, 1 / tiny}) {
      auto c = ordinary;
      for (auto& entry : c.b) entry *= static_cast<Real<TypeParam>>(scale);
      const auto solution = c.solve();
      expect_solved(c.a, c.b, solution);
      EXPECT_NEAR(solution.report.iterations, iterations, 2 + 0.2 * iterations);
    }
  });
}

TYPED_TEST(Contract, AnEmptySystemIsSolved) {
  this->for_each_case([](const auto& c) {
    const Report report = solve<TypeParam>(c.context, {}, {}, c.options).report;
    EXPECT_EQ(report.reason, StopReason::converged);
    EXPECT_EQ(report.iterations, 0);
  });
}

// b is in the null space, so the first divisor of every method is zero.
TYPED_TEST(Contract, ABreakdownIsNamed) {
  this->for_each_case([](const auto& c) {
    if (c.options.preconditioner > Preconditioner::jacobi) return;  // The others meet the zero pivot first.
    if (c.options.method == Method::richardson || c.options.method == Method::chebyshev)
      return;  // They have none.
    const auto [report, x] = solve(c.context, small_matrix<TypeParam>({{1, -1}, {-1, 1}}), {1, 1}, c.options);
    EXPECT_EQ(report.reason,
              needs_definite(c.options) ? StopReason::indefinite_matrix : StopReason::breakdown);
    EXPECT_NEAR(report.relative_residual, 1, 1e-6);
    EXPECT_THAT(x, Each(TypeParam{}));
  });
}

TYPED_TEST(Contract, ANanIsNamedAndLeavesTheSolverUsable) {
  this->for_each_case([](const auto& c) {
    using T = TypeParam;
    SparseMatrix<T> a = c.a.on(c.context);
    Solver<T> solver(a, c.options);
    std::vector<T> b = c.b;
    b[100] = not_a_number<T>();
    EXPECT_EQ(solve(solver, c.context, b).report.reason, StopReason::not_finite);

    a.values().host_modify()[1] = not_a_number<T>();
    EXPECT_EQ(solve(solver, c.context, c.b).report.reason, StopReason::not_finite);
    EXPECT_EQ(solve(solver, c.context, std::vector<T>(b.size())).report.reason, StopReason::not_finite);

    a.values().host_modify()[1] = c.a.values[1];
    expect_solved(c.a, c.b, solve(solver, c.context, c.b));
  });
}

TYPED_TEST(Contract, NewValuesAreSeenByTheNextSolve) {
  this->for_each_case([](auto c) {
    SparseMatrix<TypeParam> a = c.a.on(c.context);
    Solver<TypeParam> solver(a, c.options);
    ASSERT_TRUE(solve(solver, c.context, c.b).report.converged());
    c.a.for_each_entry([&](Index row, Index k) {
      if (c.a.columns[k] == row) c.a.values[k] += static_cast<Real<TypeParam>>(row % 5);
    });
    std::ranges::copy(c.a.values, a.values().host_overwrite().begin());
    const auto solution = solve(solver, c.context, c.b);
    expect_solved(c.a, c.b, solution);
    EXPECT_TRUE(solution.x == c.solve().x);
  });
}

TYPED_TEST(Contract, StopsExactlyAtTheIterationLimit) {
  this->for_each_case([](auto c) {
    for (const Index limit : {0, 1, 3}) {
      c.options.max_iterations = limit;
      const auto [report, x] = c.solve();
      EXPECT_EQ(report.reason, StopReason::iteration_limit);
      EXPECT_EQ(report.iterations, limit);
      EXPECT_NEAR(report.relative_residual, c.a.relative_residual(c.b, x), 16 * roundoff<TypeParam>);
    }
  });
}

// The recurrences reach this tolerance, but no true residual does.
TYPED_TEST(Contract, AnImpossibleToleranceEndsAtTheLevelOfRounding) {
  this->for_each_case([](auto c) {
    c.options.relative_tolerance = roundoff<TypeParam> / 1000;
    const auto accurate = c.solve();
    EXPECT_EQ(accurate.report.reason, StopReason::converged);
    EXPECT_LT(c.a.relative_residual(c.b, accurate.x), 200 * roundoff<TypeParam>);

    c.options.norm_type = NormType::unpreconditioned;
    const auto [report, x] = c.solve();
    EXPECT_EQ(report.reason, StopReason::stagnated);
    EXPECT_LT(c.a.relative_residual(c.b, x), 20 * roundoff<TypeParam>);
  });
}

TYPED_TEST(Contract, StartsFromTheInitialGuess) {
  this->for_each_case([](auto c) {
    const auto from_zero = c.solve();
    c.options.use_initial_guess = true;
    Solver<TypeParam> solver(c.a.on(c.context), c.options);
    const Vector<TypeParam> b(c.context, c.b);
    Vector<TypeParam> x(c.context, from_zero.x);
    EXPECT_EQ(solver.solve(b, x).iterations, 0);
    EXPECT_TRUE(x.to_host() == from_zero.x);

    x.scale(static_cast<Real<TypeParam>>(1 + 100 * tolerance<TypeParam>));
    const Report report = solver.solve(b, x);
    expect_solved(c.a, c.b, {report, x.to_host()});
    EXPECT_LT(report.iterations, from_zero.report.iterations);
  });
}

TYPED_TEST(Contract, EachRightHandSideEndsOnItsOwn) {
  this->for_each_case([](const auto& c) {
    using T = TypeParam;
    const Index n = c.a.rows();
    std::vector<std::vector<T>> columns{c.b, std::vector<T>(n), std::vector<T>(n, not_a_number<T>()),
                                        std::vector<T>(n, 1)};
    DenseMatrix<T> b(c.context, n, 4, n + 3);
    DenseMatrix<T> x(c.context, n, 4, n + 1);
    for (int j = 0; j < 4; ++j) std::ranges::copy(columns[j], b.column(j).host_overwrite().begin());
    Solver<T> solver(c.a.on(c.context), c.options);
    const std::vector<Report> reports = solver.solve(b, x);
    for (int j = 0; j < 4; ++j) {
      const auto alone = solve(solver, c.context, columns[j]);
      EXPECT_EQ(reports.at(j).reason, j == 2 ? StopReason::not_finite : StopReason::converged);
      const bool iterates = alone.report.iterations > 0;
      if (iterates && solver.view().find("resident kernel") != std::string::npos) {  // It rounds differently.
        EXPECT_LE(std::abs(reports.at(j).iterations - alone.report.iterations), 2);
        expect_solved(c.a, columns[j], {reports.at(j), x.column(j).to_host()});
        continue;
      }
      EXPECT_EQ(reports.at(j).iterations, alone.report.iterations);
      EXPECT_TRUE(x.column(j).to_host() == alone.x) << "column " << j;
    }
  });
}

TEST(Contract, RunningOutOfMemoryLeavesTheSolverUsable) {
  for (const char* options : configurations) {
    SCOPED_TRACE(options);
    const Case<double> c{Context::simulated(), parse_options(options)};
    auto& backend = static_cast<detail::SimulatedBackend&>(detail::backend_of(c.context));
    const std::vector<double> expected = c.solve().x;
    bool failed = true;
    for (Index successes = 0; failed; ++successes) {
      Solver<double> solver(c.a.on(c.context), c.options);
      backend.fail_allocation_after(successes);
      failed = false;
      try {
        solve(solver, c.context, c.b);
      } catch (const OutOfMemoryError&) {
        failed = true;
      }
      backend.fail_allocation_after(-1);
      ASSERT_TRUE(solve(solver, c.context, c.b).x == expected) << successes;
    }
    EXPECT_EQ(c.context.counters().bytes_in_use, 0);
  }
}

}  // namespace
}  // namespace resolvent::testing
