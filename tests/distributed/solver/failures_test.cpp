// What goes wrong on one rank during a solve, and what only one rank watches.

#include "distributed/solver/solving.hpp"

namespace resolvent::testing {
namespace {

struct Problem {
  explicit Problem(const Context& context, int width = 12)
      : a(Diffusion{.width = width}.matrix()),
        layouts{RowLayout::even(context, a.rows()), RowLayout::even(context, a.rows())} {}

  HostMatrix<double> a;
  Layouts layouts;
  std::vector<double> b = random_values<double>(a.rows(), 1);
  SparseMatrix<double> matrix = spread(a, layouts);
};

TEST(DistributedFailures, EachAllocationOfOneRankMayFail) {
  on_every_group([](const Context& context) {
    if (context.ranks() != 3) return;
    const Problem problem(context);
    for (const char* options :
         {"-pc_type gamg -pc_gamg_coarse_eq_limit 30 -pc_gamg_process_eq_limit 20",
          "-ksp_type gmres -pc_type asm", "-pc_type lu", "-ksp_type lsqr -pc_type jacobi"}) {
      SCOPED_TRACE(options);
      Solver<double> solver(problem.matrix, options);
      with_each_allocation_failing(
          context, [&] { expect_solved(problem.a, problem.b, solve(solver, problem.layouts, problem.b)); });
    }
  });
}

TEST(DistributedFailures, TheChoiceMovesOnTogetherWhenOneRankRunsOutOfMemory) {
  on_every_group([](const Context& context) {
    auto* backend = dynamic_cast<detail::SimulatedBackend*>(&detail::backend_of(context));
    if (context.ranks() != 2 || backend == nullptr) return;
    const Problem problem(context, 11);  // So small that factors come first.
    int passed_over = 0;
    for (Index successes = 0; successes < 120; successes += 3) {
      Solver<double> solver(problem.matrix);
      if (is_last(context)) backend->fail_allocation_after(successes);
      try {
        const auto solution = solve(solver, problem.layouts, problem.b);
        expect_solved(problem.a, problem.b, solution);
        passed_over += solution.report.preconditioner != Preconditioner::lu ? 1 : 0;
      } catch (const OutOfMemoryError& error) {
        EXPECT_THAT(error.what(), ::testing::StartsWith("rank 1: "));
      }
      backend->fail_allocation_after(-1);
    }
    EXPECT_GT(passed_over, 0);
  });
}

TEST(DistributedFailures, NewTolerancesMustBeTheSameOnAllRanks) {
  on_every_group([](const Context& context) {
    if (context.ranks() == 1) return;
    const Problem problem(context);
    Solver<double> solver(problem.matrix, "-ksp_type gmres -pc_type jacobi -ksp_max_it 2");
    EXPECT_EQ(solve(solver, problem.layouts, problem.b).report.iterations, 2);
    expect_refusal([&] { solver.set_tolerances(is_last(context) ? 0.1 : 0.2); }, "differ between ranks");
    solver.set_tolerances({}, {}, 10'000);
    expect_solved(problem.a, problem.b, solve(solver, problem.layouts, problem.b));
  });
}

TEST(DistributedFailures, ACallbackMayThrowOnOneRank) {
  on_every_group([](const Context& context) {
    const Problem problem(context);
    int calls = 0;
    const auto throw_once = [&] {
      if (is_last(context) && ++calls == 5) throw std::domain_error("the user gave up");
    };
    Solver<double> watched(problem.matrix, "-ksp_type cg -pc_type jacobi");
    watched.set_monitor([&](const Iterate& /*iterate*/) { throw_once(); });
    Solver<double> preconditioned(problem.matrix, "-ksp_type bcgs");
    preconditioned.set_preconditioner([&](const Vector<double>& r, Vector<double>& z) {
      throw_once();
      z.local().copy_from(r.local());
    });
    for (Solver<double>* solver : {&watched, &preconditioned}) {
      calls = 0;
      const auto run = [&] { solve(*solver, problem.layouts, problem.b); };
      is_last(context) ? expect_error<std::domain_error>("the user gave up", run)
                       : expect_error<Error>(std::to_string(context.ranks() - 1) + ": the user gave up", run);
      expect_solved(problem.a, problem.b, solve(*solver, problem.layouts, problem.b));
    }
  });
}

TEST(DistributedFailures, ACallbackCannotKeepAnotherRanksErrorFromTheCaller) {
  on_every_group([](const Context& context) {
    const Problem problem(context);
    const std::exception_ptr stored = std::make_exception_ptr(InputError("no product today"));
    for (const bool swallows : {false, true}) {
      LinearOperator<double> product = operator_of(problem.matrix);
      product.apply = [&](const Vector<double>& x, Vector<double>& y) {
        if (is_last(context)) std::rethrow_exception(stored);
        try {
          problem.matrix.multiply(x, y);
        } catch (const Error&) {
          if (!swallows) throw std::domain_error("another error");
        }
      };
      Solver<double> solver(product);
      for (int time = 0; time < 2; ++time)
        expect_error("no product today", [&] { solve(solver, problem.layouts, problem.b); });
    }
    expect_solves(problem.layouts.rows, problem.a, "");
  });
}

TEST(DistributedFailures, OneRankMayWatchAndInterrupt) {
  on_every_group([](const Context& context) {
    const Problem problem(context);
    Solver<double> solver(problem.matrix, "-ksp_type cg -pc_type jacobi");
    Index seen = 0;
    if (context.rank() == 0)
      solver.set_monitor([&](const Iterate& iterate) { seen = iterate.iteration; }, Residuals::recomputed);
    if (is_last(context)) solver.set_heartbeat([](const Iterate& iterate) { return iterate.iteration < 7; });
    const Report report = solve(solver, problem.layouts, problem.b).report;
    EXPECT_EQ(report.reason, StopReason::interrupted);
    EXPECT_EQ(report.iterations, 7);
    EXPECT_EQ(seen, context.rank() == 0 ? 7 : 0);
  });
}

// A rank that has nothing to factor hears of the first rank's progress.
TEST(DistributedFailures, AnyRankMayStopAFactorisation) {
  on_every_group([](const Context& context) {
    const Problem problem(context);
    for (const char* options : {"-pc_type lu", "-pc_type asm -sub_pc_type ldlt"}) {
      for (const int watcher : {0, context.ranks() - 1}) {
        SCOPED_TRACE(options);
        Solver<double> solver(problem.matrix, options);
        const auto watch = [&](const Heartbeat& heartbeat) {
          if (context.rank() == watcher) solver.set_heartbeat(heartbeat);
        };
        watch([](const Iterate& now) {
          return !now.factoring || now.factoring->phase != FactorPhase::ordering;
        });
        EXPECT_EQ(solve(solver, problem.layouts, problem.b).report.reason, StopReason::interrupted);
        EXPECT_THROW(solver.set_up(), InterruptedError);
        watch([](const Iterate& /*now*/) -> bool { throw InputError("the user's"); });
        EXPECT_THROW(solver.set_up(), InputError);
        watch([](const Iterate& /*now*/) { return true; });
        expect_solved(problem.a, problem.b, solve(solver, problem.layouts, problem.b));
      }
    }
  });
}

TEST(DistributedFailures, WrongArgumentsOnOneRankAreRefusedOnAll) {
  on_every_group([](const Context& context) {
    if (context.ranks() == 1) return;
    const Problem problem(context);
    const bool errs = is_last(context);
    expect_error("unknown option", [&] { Solver<double>(problem.matrix, errs ? "-ksp_typo cg" : ""); });
    expect_error("options differ", [&] { Solver<double>(problem.matrix, errs ? "-ksp_rtol 1e-3" : ""); });

    expect_error("options differ", [&] { Solver<double>(problem.matrix, errs ? "-mat_format csr" : ""); });

    Solver<double> solver(problem.matrix, "-pc_type jacobi");
    Vector<double> b = spread(problem.b, problem.layouts.rows);
    Vector<double> x(problem.layouts.cols);
    Vector<double> uneven(uneven_layout(context, problem.a.rows()));
    expect_error("x has another layout", [&] { std::ignore = solver.solve(b, uneven); });
    expect_error("different contexts",
                 [&] { std::ignore = errs ? solver.solve(b, x.local()) : solver.solve(b, x); });
    {
      const auto guard = errs ? std::optional(x.host_read()) : std::nullopt;
      expect_error<AccessError>("rank ", [&] { std::ignore = solver.solve(b, x); });
    }
    EXPECT_TRUE(solver.solve(b, x).converged());
  });
}

}  // namespace
}  // namespace resolvent::testing
