// The automatic choice, on one small system of each kind.

#include "backend/simulated/simulated_backend.hpp"
#include "core/internals.hpp"
#include "solving.hpp"

namespace resolvent::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::SizeIs;

/// The 5-point Laplacian less a shift. With free edges its rows add up to zero.
template <class T = double>
HostMatrix<T> grid_laplacian(int width, int height, double shift = 0, bool has_free_edges = false) {
  HostMatrix<T> a{stencil(width, height)};
  a.for_each_entry([&](Index row, Index k) {
    const auto degree = static_cast<double>(has_free_edges ? a.offsets[row + 1] - a.offsets[row] - 1 : 4);
    a.values.push_back(scalar<T>(a.columns[k] == row ? degree - shift : -1));
  });
  return a;
}

/// Jacobi needs about as many iterations as it has rows, and multigrid a few.
HostMatrix<double> long_chain() { return grid_laplacian(1, 2500, 2); }

/// The same with a mass term on all but the first rows. Those are too few
/// to show in its structure, but Jacobi is slow on them.
HostMatrix<double> deceptive_chain() {
  auto a = grid_laplacian(1, 5000, 2);
  a.for_each_entry([&](Index row, Index k) { a.values[k] += a.columns[k] == row && row >= 400 ? 8 : 0; });
  return a;
}

template <class T>
std::vector<T> in_range_of(const HostMatrix<T>& a) {
  std::vector<T> b;
  for (const Exact& entry : a.times(random_values<T>(a.cols, 2)))
    b.push_back(scalar<T>(static_cast<double>(entry.real()), static_cast<double>(entry.imag())));
  return b;
}

/// Row i of the result is row i + 7, so no diagonal entry is stored.
template <class T>
HostMatrix<T> with_rows_rotated(const HostMatrix<T>& a) {
  HostMatrix<T> rotated{{a.cols}};
  for (Index row = 0; row < a.rows(); ++row) {
    const Index from = (row + 7) % a.rows();
    for (Index k = a.offsets[from]; k < a.offsets[from + 1]; ++k) {
      rotated.columns.push_back(a.columns[k]);
      rotated.values.push_back(a.values[k]);
    }
    rotated.offsets.push_back(rotated.entries());
  }
  return rotated;
}

/// Also, the options in its report solve the system by themselves, with the same x if it took one attempt.
template <class T>
Report expect_chosen(const Context& context, const HostMatrix<T>& a, const std::vector<T>& b,
                     const std::string& options = "") {
  const auto solution = solve(context, a, b, parse_options(options));
  const Report& report = solution.report;
  expect_solved(a, b, solution);
  EXPECT_EQ(report.attempts.back().options, report.options);
  Index iterations = 0;
  for (const Attempt& attempt : report.attempts) {
    iterations += attempt.iterations;
    EXPECT_FALSE(attempt.why.empty());
  }
  EXPECT_EQ(iterations, report.iterations);
  const auto repeated = solve(context, a, b, parse_options(options + " " + report.options));
  expect_solved(a, b, repeated);
  EXPECT_TRUE(report.attempts.size() > 1 || repeated.x == solution.x) << report.options;
  EXPECT_THAT(repeated.report.attempts, SizeIs(0));
  return report;
}

/// The iterations of the attempts that did not give the answer.
Index wasted_iterations(const Report& report) {
  return report.iterations - report.attempts.back().iterations;
}

template <class T>
class AutomaticForEachScalar : public ::testing::Test {};
TYPED_TEST_SUITE(AutomaticForEachScalar, Scalars);

TYPED_TEST(AutomaticForEachScalar, FactorsASmallSystemAndOneWithNoDiagonal) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    for (const auto& a : {dominant_matrix<T>(stencil(6, 6), Symmetry::hermitian),
                          with_rows_rotated(dominant_matrix<T>(stencil(20, 10), Symmetry::none))}) {
      const Report report = expect_chosen(context, a, in_range_of(a));
      EXPECT_TRUE(report.factors.has_value());
      EXPECT_LE(report.iterations, 2);
      EXPECT_EQ(report.detail, "");
    }
  });
}

TEST(Automatic, SolvesALongChainInFewIterationsAndCountsThemAll) {
  on_every_device([](const Context& context) {
    const auto a = long_chain();
    const std::vector<double> b(a.rows(), 1);
    const Report report = expect_chosen(context, a, b);
    EXPECT_LT(wasted_iterations(report), 60);
    EXPECT_LT(report.iterations, 100);

    Solver<double> solver(a.on(context));
    Index seen = 0;
    solver.set_monitor([&](const Iterate& iterate) { EXPECT_EQ(iterate.iteration, seen++); });
    EXPECT_EQ(solve(solver, context, b).report.iterations, report.iterations);
    EXPECT_EQ(seen, report.iterations + 1);
  });
}

TEST(Automatic, RemembersWhatWonUntilTheMatrixIsOfAnotherKind) {
  on_every_device([](const Context& context) {
    SparseMatrix<double> a = deceptive_chain().on(context);
    const Vector<double> b(context, std::vector<double>(a.rows(), 1));
    Vector<double> x(context, a.rows());
    Solver<double> solver(a);
    const Report searched = solver.solve(b, x);
    ASSERT_GT(wasted_iterations(searched), 0) << "this matrix needs no search";
    const std::vector<double> first = x.to_host();
    const Tally tally(context);
    EXPECT_EQ(wasted_iterations(solver.solve(b, x)), 0);
    EXPECT_EQ(tally.allocations(), 0);
    EXPECT_TRUE(x.to_host() == first);

    a.scale(3);
    const Report scaled = solver.solve(b, x);
    EXPECT_EQ(wasted_iterations(scaled), 0);
    EXPECT_EQ(scaled.options, searched.options);

    a.shift(9);
    a.values().host_modify()[1] /= 2;
    const Report changed = solver.solve(b, x);
    EXPECT_TRUE(changed.converged());
    EXPECT_EQ(changed.options, Solver<double>(a).solve(b, x).options);
  });
}

TEST(Automatic, FactorsForManyColumnsAndOnceASequenceHasPaidForIt) {
  const Context context = Context::cpu(1);
  const auto host = grid_laplacian(70, 70, -0.5);
  const SparseMatrix<double> a = host.on(context);
  const std::vector<double> b = random_values<double>(a.rows(), 1);
  Solver<double> solver(a);
  std::vector<bool> has_factors;
  for (int step = 0; step < 20; ++step) {
    const auto solution = solve(solver, context, b);
    expect_solved(host, b, solution);
    has_factors.push_back(solution.report.factors.has_value());
  }
  EXPECT_TRUE(!has_factors.front() && has_factors.back() && std::ranges::is_sorted(has_factors));

  DenseMatrix<double> many(context, a.rows(), 100);
  DenseMatrix<double> x(context, a.rows(), 100);
  many.set_random(1);
  for (const Report& report : Solver<double>(a).solve(many, x))
    EXPECT_TRUE(report.converged() && report.factors);
}

TEST(Automatic, SolvesWithWhatItHasSetUp) {
  const Context context = Context::cpu(1);
  const auto a = grid_laplacian(70, 70, -0.5);
  Solver<double> solver(a.on(context));
  solver.set_up(Form::plain, 100);
  EXPECT_TRUE(solve(solver, context, random_values<double>(a.rows(), 1)).report.factors.has_value());
}

TEST(Automatic, TakesAnEmptySystemAndHeedsARestart) {
  on_every_device([](const Context& context) {
    for (const Method method : {Method::cg, Method::gmres})
      EXPECT_TRUE(solve(context, HostMatrix<double>{{0}}, {}, {method}).report.converged());
    const auto a = dominant_matrix<double>(stencil(30, 20), Symmetry::none);
    EXPECT_EQ(expect_chosen(context, a, in_range_of(a), "-ksp_gmres_restart 7").method, Method::gmres);
  });
}

// Some constraints are combinations of others, so the multipliers are not unique, but the other unknowns are.
TEST(Automatic, KeepsMultipliersFromGrowingUntilTheySpoilTheRest) {
  constexpr int free = 260;
  constexpr int independent = 130;
  constexpr int all = free + independent + 30;
  for (int seed = 1; seed <= 12; ++seed) {
    const std::vector<double> weights = random_values<double>(free, seed);
    std::vector<std::vector<double>> rows(all, std::vector<double>(all));
    for (int i = 0; i < free; ++i) rows[i][i] = std::exp(2 * weights[i]);
    for (int k = 0; k < all - free; ++k) {
      const auto add = [&](int constraint, double factor) {
        for (const int step : {0, 1, 2, 21}) {
          const int column = (2 * constraint + step) % free;
          rows[column][free + k] = rows[free + k][column] += step < 2 ? factor : -factor;
        }
      };
      add(k % independent, 1);
      if (k >= independent) add(k % independent + 1, 0.3);
    }
    const auto a = small_matrix<double>(rows);
    const std::vector<double> known = random_values<double>(all, 2);
    for (const char* options : {"", "-ksp_type preonly"}) {
      const auto [report, x] = solve(Context::cpu(), a, in_range_of(a), parse_options(options));
      EXPECT_EQ(report.reason, StopReason::converged) << seed;
      for (int i = 0; i < free; ++i) ASSERT_NEAR(x[i], known[i], 1e-4) << seed;
    }
  }
}

TEST(Automatic, TakesEachColumnOnlyAsFarAsItNeeds) {
  on_every_device([](const Context& context) {
    const auto a = long_chain();
    DenseMatrix<double> b(context, a.rows(), 17);
    DenseMatrix<double> x(context, a.rows(), 17);
    for (const int j : {0, 3, 16}) b.column(j).set(j + 1);
    b.column(1).set(not_a_number<double>());
    const std::vector<Report> reports = Solver<double>(a.on(context)).solve(b, x);
    for (const int j : {0, 3, 16})
      expect_solved(a, b.column(j).to_host(), {reports[j], x.column(j).to_host()});
    EXPECT_EQ(reports[1].reason, StopReason::not_finite);
    for (int j = 4; j < 16; ++j) EXPECT_EQ(reports[j].iterations, 0) << j;
    EXPECT_EQ(wasted_iterations(reports[16]), 0) << "the second panel starts with what solved the first";
  });
}

TEST(Automatic, NeverReplacesWhatIsNamed) {
  on_every_device([](const Context& context) {
    const auto helmholtz = grid_laplacian(14, 14, 0.5);
    const auto b = random_values<double>(helmholtz.rows(), 1);
    EXPECT_EQ(expect_chosen(context, helmholtz, b, "-pc_type jacobi").preconditioner, Preconditioner::jacobi);
    EXPECT_EQ(expect_chosen(context, helmholtz, b, "-pc_type icc").preconditioner, Preconditioner::icc);
    expect_chosen(context, helmholtz, b);
    EXPECT_EQ(solve(context, helmholtz, b, {Method::cg}).report.reason, StopReason::indefinite_matrix);

    EXPECT_EQ(expect_chosen(context, with_rows_rotated(helmholtz), b, "-ksp_type bcgs").method, Method::bcgs);
    const Report chain = expect_chosen(context, long_chain(), std::vector<double>(2500, 1), "-ksp_type fcg");
    EXPECT_EQ(chain.method, Method::fcg);
    EXPECT_LT(chain.iterations, 100);
  });
}

// With constraints in any units, the preconditioned matrix is the same.
TEST(Automatic, ScalesTheZeroBlockOfASaddlePoint) {
  on_every_device([](const Context& context) {
    const auto iterations_with = [&](double unit) {
      std::vector<std::vector<double>> rows(150, std::vector<double>(150));
      for (int i = 0; i < 100; ++i) {
        const int constraint = 100 + i / 2;
        rows[i][i] = 1 + i % 7;
        rows[i][constraint] = rows[constraint][i] = (1 + i % 3) * std::pow(unit, constraint % 5);
      }
      const auto a = small_matrix<double>(rows);
      const Report report = expect_chosen(context, a, in_range_of(a));
      EXPECT_EQ(report.options, "-ksp_type minres -pc_type jacobi");
      return report.iterations;
    };
    EXPECT_LE(iterations_with(1), 3);
    EXPECT_LE(iterations_with(0.1), 3);
  });
}

TEST(Automatic, SolvesSingularSystemsThatAreCompatible) {
  on_every_device([](const Context& context) {
    auto zero_row = with_rows_rotated(dominant_matrix<double>(stencil(20, 10), Symmetry::none));
    std::fill(&zero_row.values[zero_row.offsets[30]], &zero_row.values[zero_row.offsets[31]], 0);
    for (const auto& a : {grid_laplacian(5, 5, 0, true), grid_laplacian(14, 14, 0, true), zero_row,
                          small_matrix<double>({{0, 1, 0}, {0, 0, 1}, {0, 0, 0}})}) {
      expect_chosen(context, a, in_range_of(a));
    }
  });
}

TEST(Automatic, FactorsTheNormalEquationsWhereLsqrIsSlow) {
  on_every_device([](const Context& context) {
    auto a = grid_laplacian(1, 600, 2);
    a.columns.push_back(0);
    a.values.push_back(1);
    a.offsets.push_back(a.entries());
    const auto [report, x] = solve(context, a, in_range_of(a), {.max_iterations = 400});
    EXPECT_EQ(report.reason, StopReason::converged);
    EXPECT_EQ(report.method, Method::lsqr);
    EXPECT_EQ(report.preconditioner, Preconditioner::cholesky);
    EXPECT_LE(a.relative_residual(in_range_of(a), x), 1e-8);
  });
}

TEST(Automatic, KeepsTheFactorsOfLeastSquaresSparseDespiteADenseRow) {
  on_every_device([](const Context& context) {
    auto a = grid_laplacian(60, 60);
    for (LocalIndex column = 0; column < a.cols; ++column) {
      a.columns.push_back(column);
      a.values.push_back(1);
    }
    a.offsets.push_back(a.entries());
    const auto [report, x] = solve(context, a, in_range_of(a), {});
    EXPECT_EQ(report.reason, StopReason::converged);
    EXPECT_LT(report.factors.value().entries, a.cols * a.cols / 10);
  });
}

TEST(Automatic, NamesTheCauseOfAFailureAndReturnsTheBestX) {
  on_every_device([](const Context& context) {
    const auto expect_failure = [&](const HostMatrix<double>& a, const char* options, StopReason reason,
                                    const char* text) {
      SCOPED_TRACE(text);
      const auto b = random_values<double>(a.rows(), 1);
      const auto [report, x] = solve(context, a, b, parse_options(options));
      EXPECT_EQ(report.reason, reason);
      EXPECT_THAT(report.detail, HasSubstr(text));
      EXPECT_LT(report.iterations, 2000);
      for (const Attempt& attempt : report.attempts)
        EXPECT_LE(report.relative_residual, attempt.relative_residual);
    };
    expect_failure(grid_laplacian(14, 14, 0, true), "", StopReason::singular, "-ksp_constant_null_space");
    expect_failure(small_matrix<double>({{1, 2}, {0, 0}}), "", StopReason::singular, "row 1 of the matrix");
    expect_failure(small_matrix<double>({{1, 2}, {2, 4}}), "", StopReason::singular, "inconsistent");
    expect_failure(dominant_matrix<double>(stencil(20, 10), Symmetry::none), "-ksp_type minres -ksp_max_it 3",
                   StopReason::iteration_limit, "needs a Hermitian matrix");
    EXPECT_LE(solve(context, grid_laplacian(5, 5, 0, true), random_values<double>(25, 1), {})
                  .report.relative_residual,
              1);
    expect_failure(grid_laplacian(14, 14), "-ksp_rtol 1e-19 -ksp_norm_type unpreconditioned",
                   StopReason::stagnated, "try -ksp_rtol");
    expect_failure(small_matrix<double>({{1, 5}, {-1, -1}}), "-ksp_type cg -pc_type jacobi",
                   StopReason::indefinite_preconditioner, "needs a Hermitian matrix");
    auto poisoned_matrix = grid_laplacian(14, 14);
    poisoned_matrix.values[poisoned_matrix.offsets[9]] = not_a_number<double>();
    expect_failure(poisoned_matrix, "", StopReason::not_finite, "row 9 of the matrix");
  });
}

TEST(Automatic, KeepsTheGuessAndTheLimitOverAllAttempts) {
  on_every_device([](const Context& context) {
    const auto a = deceptive_chain();
    const std::vector<double> b(a.rows(), 1);
    const std::vector<double> guess =
        solve(context, a, b,
              {.method = Method::cg, .preconditioner = Preconditioner::jacobi, .max_iterations = 2})
            .x;
    Vector<double> x(context, guess);
    const Report report = Solver<double>(a.on(context),
                                         "-ksp_type cg -ksp_initial_guess_nonzero -ksp_max_it 26 -ksp_rtol "
                                         "1e-30 -ksp_norm_type unpreconditioned")
                              .solve(Vector<double>(context, b), x);
    EXPECT_EQ(report.reason, StopReason::iteration_limit);
    EXPECT_EQ(report.iterations, 26);
    EXPECT_GT(wasted_iterations(report), 0) << "the limit was not shared";
    EXPECT_NEAR(report.relative_residual, a.relative_residual(b, x.to_host()), 1e-9);
    EXPECT_LE(report.relative_residual, a.relative_residual(b, guess) + 1e-9);
  });
}

TEST(Automatic, PassesOverWhatDoesNotFitInMemory) {
  const Context context = Context::simulated();
  const auto a = deceptive_chain();
  const std::vector<double> b(a.rows(), 1);
  Solver<double> solver(a.on(context));
  solver.set_monitor([&](const Iterate& iterate) {
    if (iterate.iteration == 1)
      static_cast<detail::SimulatedBackend&>(detail::backend_of(context)).fail_allocation_after(5);
  });
  const auto solution = solve(solver, context, b);
  expect_solved(a, b, solution);
  EXPECT_THAT(solution.report.attempts,
              ::testing::Contains(::testing::Field(&Attempt::why, HasSubstr("could not be set up"))));
}

TEST(Solver, TakesComplexRightHandSidesForARealMatrix) {
  using C = std::complex<double>;
  on_every_device([](const Context& context) {
    const auto a = dominant_matrix<double>(stencil(20, 10), Symmetry::none);
    const HostMatrix<C> promoted{a, {a.values.begin(), a.values.end()}};
    DenseMatrix<C> b(context, 200, 2, 203);
    DenseMatrix<C> x(context, 200, 2, 201);
    b.set_random(1);
    Solver<double> solver(a.on(context), "-ksp_initial_guess_nonzero -pc_type jacobi");
    const std::vector<Report> reports = solver.solve(b, x);
    ASSERT_THAT(reports, SizeIs(2));
    for (const int j : {0, 1}) {
      EXPECT_EQ(reports[j].reason, StopReason::converged);
      EXPECT_NEAR(promoted.relative_residual(b.column(j).to_host(), x.column(j).to_host()),
                  reports[j].relative_residual, 1e-14);
    }
    Vector<C> solved = x.column(1);
    EXPECT_EQ(solver.solve(b.column(1), solved).iterations, 0);
  });
}

}  // namespace
}  // namespace resolvent::testing
