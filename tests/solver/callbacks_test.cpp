// Operators with no matrix, and preconditioners that the user supplies.

#include "solving.hpp"

namespace resolvent::testing {
namespace {

/// Diffusion on a square, with a wind along one axis.
HostMatrix<double> windy_square(int side, double wind) {
  HostMatrix<double> a = dominant_matrix<double>(stencil(side, side), Symmetry::hermitian);
  for (Index row = 0; row < a.rows(); ++row) {
    for (Index k = a.offsets[row]; k < a.offsets[row + 1]; ++k)
      a.values[k] = a.columns[k] == row ? 4 + wind : a.columns[k] == row - 1 ? -1 - wind : -1;
  }
  return a;
}

std::vector<double> product_with(const SparseMatrix<double>& matrix, const std::vector<double>& x) {
  Vector<double> b = matrix.output_vector();
  matrix.multiply(Vector<double>(matrix.context(), x), b);
  return b.to_host();
}

template <class T>
class Callbacks : public ::testing::Test {};
TYPED_TEST_SUITE(Callbacks, Scalars);

TYPED_TEST(Callbacks, StandInForTheMatrixInEveryMethod) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    const auto a = dominant_matrix<T>(stencil(12, 11), Symmetry::hermitian);
    const auto b = random_values<T>(132, 1);
    const SparseMatrix<T> matrix = a.on(context);
    for (const Method method : {Method::cg, Method::fcg, Method::minres, Method::bcgs, Method::gmres,
                                Method::fgmres, Method::lsqr, Method::chebyshev, Method::richardson}) {
      SCOPED_TRACE(std::string(to_string(method)));
      Solver<T> solver(operator_of(matrix), {.method = method, .preconditioner = Preconditioner::sor});
      solver.set_preconditioner_matrix(matrix);
      const auto [report, x] = solve(solver, context, b);
      EXPECT_EQ(report.reason, StopReason::converged);
      EXPECT_LE(a.relative_residual(b, x), 1.05 * tolerance<T>);
    }
  });
}

TEST(Callbacks, MayWorkOnTheHostAndOnSeveralRightHandSides) {
  on_every_device([](const Context& context) {
    const auto a = dominant_matrix<double>(stencil(12, 11), Symmetry::hermitian);
    const auto on_host = [&](const Vector<double>& x, Vector<double>& y) {
      std::ranges::transform(a.times(x.to_host()), y.host_overwrite().begin(),
                             [](Exact entry) { return static_cast<double>(entry.real()); });
    };
    Solver<double> solver(LinearOperator<double>{context, 132, 132, on_host});
    DenseMatrix<double> b(context, 132, 18);
    DenseMatrix<double> x(context, 132, 18);
    b.set_random(1);
    std::vector<Index> last_seen(18);
    solver.set_monitor([&](const Iterate& iterate) { last_seen.at(iterate.column) = iterate.iteration; });
    const std::vector<Report> reports = solver.solve(b, x);
    for (int j = 0; j < 18; ++j) {
      expect_solved(a, b.column(j).to_host(), {reports.at(j), x.column(j).to_host()});
      EXPECT_EQ(last_seen[j], reports[j].iterations);
    }
    EXPECT_EQ(reports[0].method, Method::minres);
    EXPECT_EQ(reports[0].preconditioner, Preconditioner::none);
  });
}

TEST(Callbacks, PreconditionNoMoreOftenThanNeeded) {
  on_every_device([](const Context& context) {
    const auto a = dominant_matrix<double>(stencil(12, 11), Symmetry::hermitian);
    const auto b = random_values<double>(132, 1);
    for (const Method method : {Method::cg, Method::fcg, Method::fgmres, Method::richardson}) {
      Solver<double> solver(a.on(context), {method});
      const Vector<double> diagonal = a.on(context).diagonal();
      Index calls = 0;
      solver.set_preconditioner([&](const Vector<double>& r, Vector<double>& z) {
        z.pointwise_divide(r, diagonal);
        ++calls;
      });
      const auto solution = solve(solver, context, b);
      expect_solved(a, b, solution);
      EXPECT_EQ(solution.report.preconditioner, Preconditioner::shell);
      EXPECT_EQ(calls, solution.report.iterations);
      EXPECT_EQ(calls, solve(context, a, b, {method, Preconditioner::jacobi}).report.iterations);
    }
  });
}

// Each inner solve gains a factor of 20, so seven are enough; but it is no linear map.
TYPED_TEST(Callbacks, MayPreconditionWithAnInnerSolve) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    for (const auto& [symmetry, method] :
         {std::pair{Symmetry::hermitian, Method::fcg}, {Symmetry::none, Method::fgmres}}) {
      const auto a = dominant_matrix<T>(stencil(12, 11), symmetry);
      const auto b = random_values<T>(132, 1);
      Solver<T> inner(a.on(context), "-ksp_rtol 0.05");
      Solver<T> outer(a.on(context));
      outer.set_preconditioner([&](const Vector<T>& r, Vector<T>& z) { std::ignore = inner.solve(r, z); });
      const auto solution = solve(outer, context, b);
      expect_solved(a, b, solution);
      EXPECT_EQ(solution.report.method, method);
      EXPECT_LE(solution.report.iterations, 7);
    }
  });
}

TEST(Callbacks, ThatThrowLeaveTheSolverUsable) {
  on_every_device([](const Context& context) {
    const auto a = dominant_matrix<double>(stencil(8, 8), Symmetry::hermitian);
    const auto b = random_values<double>(64, 1);
    const SparseMatrix<double> matrix = a.on(context);
    int calls_left = -1;
    const auto flaky = [&](const Vector<double>& x, Vector<double>& y) {
      if (calls_left-- == 0) throw std::range_error("flaky");
      matrix.multiply(x, y);
    };
    const LinearOperator<double> products{context, 64, 64, flaky};
    Solver<double> solver(products);
    const std::vector<double> expected = solve(solver, context, b).x;
    for (const int calls : {0, 1, 2, 5, 6}) {
      solver = Solver<double>(products);
      calls_left = calls;
      EXPECT_THROW(solve(solver, context, b), std::range_error);
      EXPECT_EQ(solve(solver, context, b).x, expected);
    }
  });
}

TEST(Callbacks, ThatAreMisusedAreRefused) {
  const Context context = Context::simulated();
  const SparseMatrix<double> matrix = small_matrix<double>({{2, 1}, {1, 2}}).on(context);
  const auto run = [&](Solver<double>&& solver) { solve<double>(solver, context, {1, 2}); };
  const auto copy = [](const Vector<double>& x, Vector<double>& y) { y.copy_from(x); };
  const auto replace = [](const Vector<double>& x, Vector<double>& y) { y = x.duplicate(); };
  expect_refusal([&] { Solver<double>(LinearOperator<double>{context, 2, 2}); }, "apply is empty");
  expect_refusal([&] { Solver<double>(LinearOperator<double>{context, -2, 2, copy}); }, "-2");
  expect_refusal(
      [&] {
        run(Solver<double>(LinearOperator<double>{context, 2, 2, replace}));
      },
      "replaced its y");
  expect_refusal([&] { run(Solver<double>(operator_of(matrix), "-pc_type ilu")); },
                 "set_preconditioner_matrix()");
  expect_refusal([&] { run(Solver<double>(matrix, "-pc_type shell")); }, "set_preconditioner()");
  expect_refusal([&] { Solver<double>(matrix, "-pc_type ilu").set_preconditioner(copy); },
                 "name -pc_type ilu");
  expect_refusal([&] { Solver<double>(matrix).set_preconditioner(nullptr); }, "is empty");
  expect_refusal(
      [&] { Solver<double>(matrix).set_preconditioner_matrix(small_matrix<double>({{1}}).on(context)); },
      "is 1, but must be 2");

  Solver<double> solver(matrix);
  solver.set_monitor([&](const Iterate& /*iterate*/) { solver.set_monitor(nullptr); });
  expect_refusal([&] { solve<double>(solver, context, {1, 2}); }, "from its own callback");
}

TEST(PreconditionerMatrix, IsFactoredOnlyWhenItChanges) {
  on_every_device([](const Context& context) {
    auto a = dominant_matrix<double>(stencil(12, 11), Symmetry::hermitian);
    const auto b = random_values<double>(132, 1);
    SparseMatrix<double> matrix = a.on(context);
    SparseMatrix<double> lagging = a.on(context);
    Solver<double> solver(matrix, "-pc_type cholesky");
    solver.set_preconditioner_matrix(lagging);
    EXPECT_EQ(solve(solver, context, b).report.iterations, 1);

    matrix.shift(1);
    a.values = matrix.values().to_host();
    context.start_log();
    const auto solution = solve(solver, context, b);
    EXPECT_EQ(to_string(context.stop_log()).find("factor numeric"), std::string::npos);
    expect_solved(a, b, solution);
    EXPECT_EQ(solution.report.method, Method::cg);
    EXPECT_GT(solution.report.iterations, 3);

    lagging.shift(1);
    EXPECT_EQ(solve(solver, context, b).report.iterations, 1);
  });
}

TEST(PreconditionerMatrix, IsWhatThePreconditionerIsChosenFor) {
  const Context context = Context::cpu(1);
  const auto a = windy_square(120, 0);
  const auto known = random_values<double>(a.rows(), 1);
  const SparseMatrix<double> matrix = a.on(context);
  const auto b = product_with(matrix, known);
  const auto iterations_with = [&](const char* options) {
    Solver<double> solver(operator_of(matrix), options);
    solver.set_preconditioner_matrix(matrix);
    const auto [report, x] = solve(solver, context, b);
    EXPECT_TRUE(report.converged());
    EXPECT_THAT(x, ::testing::Pointwise(::testing::DoubleNear(1e-4), known));
    return report.iterations;
  };
  EXPECT_LT(8 * iterations_with(""), iterations_with("-pc_type jacobi"));
}

TEST(PreconditionerMatrix, MayBeFarFromTheSystemsWhateverIsChosen) {
  on_every_device([](const Context& context) {
    for (const int side : {8, 40}) {
      const auto known = random_values<double>(Index{side} * side, 1);
      const SparseMatrix<double> matrix = windy_square(side, 3).on(context);
      Solver<double> solver(operator_of(matrix));
      solver.set_preconditioner_matrix(windy_square(side, 0).on(context));
      const auto [report, x] = solve(solver, context, product_with(matrix, known));
      EXPECT_TRUE(report.converged());
      EXPECT_THAT(x, ::testing::Pointwise(::testing::DoubleNear(1e-4), known));
    }
  });
}

TYPED_TEST(Callbacks, AMonitorCanAskForTheIterateThatASolveWouldStopAt) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    const SparseMatrix<T> matrix = dominant_matrix<T>(stencil(12, 11), Symmetry::hermitian).on(context);
    const Vector<T> b(context, random_values<T>(132, 1));
    for (const char* options : {"-ksp_type cg -pc_type jacobi", "-ksp_type gmres -pc_type ilu"}) {
      Vector<T> x = matrix.input_vector(), second = matrix.input_vector();
      Solver<T> solver(matrix, options);
      solver.set_monitor([&](const Iterate& at) {
        if (at.iteration == 2) solver.current_iterate(second);
      });
      EXPECT_TRUE(solver.solve(b, x, Form::transposed).converged());
      expect_refusal([&] { solver.current_iterate(second); }, "only a monitor");

      solver.set_monitor({});
      solver.set_tolerances({}, {}, 2);
      EXPECT_EQ(solver.solve(b, x, Form::transposed).iterations, 2);
      x.axpy(-1, second);
      EXPECT_LE(x.norm(), 100 * roundoff<T> * second.norm()) << options;
    }
  });
}

TEST(InitialGuess, CanBeSwitchedOnAndOff) {
  on_every_device([](const Context& context) {
    const SparseMatrix<double> matrix = windy_square(20, 0).on(context);
    const Vector<double> b(context, random_values<double>(400, 1));
    Vector<double> x = matrix.input_vector();
    Solver<double> solver(matrix, "-ksp_type cg -pc_type jacobi");
    const Index from_zero = solver.solve(b, x).iterations;
    solver.use_initial_guess(true);
    EXPECT_EQ(solver.solve(b, x).iterations, 0);
    solver.use_initial_guess(false);
    EXPECT_EQ(solver.solve(b, x).iterations, from_zero);
  });
}

// The red-black reduction would solve with the preconditioner's matrix.
TEST(PreconditionerMatrix, NeverTakesThePlaceOfTheSystems) {
  on_every_device([](const Context& context) {
    const auto a = dominant_matrix<double>(stencil(12, 11), Symmetry::hermitian);
    const auto b = random_values<double>(132, 1);
    Solver<double> solver(a.on(context), "-pc_type ilu -pc_factor_mat_ordering_type multicolor");
    SparseMatrix<double> other = a.on(context);
    other.scale(0.01);
    solver.set_preconditioner_matrix(other);
    expect_solved(a, b, solve(solver, context, b));
  });
}

}  // namespace
}  // namespace resolvent::testing
