// A heartbeat follows complete factors, and stops them.

#include <thread>

#include "core/internals.hpp"
#include "operator/factor_watch.hpp"
#include "resolvent/sparse_factorisation.hpp"
#include "solver/solving.hpp"

namespace resolvent::testing {
namespace {

constexpr std::array phases{FactorPhase::matching, FactorPhase::ordering, FactorPhase::symbolic,
                            FactorPhase::numeric};

/// It stops in the phase that `at` holds at the time.
Heartbeat stopping_in(const std::optional<FactorPhase>& at) {
  return [&at](const Iterate& now) { return !now.factoring || now.factoring->phase != at; };
}

TEST(WatchedFactors, TellEachPhaseOnTheCallersThread) {
  const auto a = dominant_matrix<double>(stencil(110, 110), Symmetry::none).on(Context::cpu(3));
  std::vector<FactorPhase> heard;
  const auto listen = [&, caller = std::this_thread::get_id()](const Iterate& now) {
    const FactorProgress progress = now.factoring.value();
    EXPECT_EQ(std::this_thread::get_id(), caller);
    EXPECT_TRUE(progress.share >= 0 && progress.share <= 1);
    if (heard.empty() || heard.back() != progress.phase) heard.push_back(progress.phase);
    return true;
  };
  SparseFactorisation<double>(a, Preconditioner::lu, {}, listen).factor();
  EXPECT_THAT(heard, ::testing::ElementsAreArray(phases));
}

TEST(WatchedFactors, StopInEachPhaseAndStartAgain) {
  const auto a = dominant_matrix<double>(stencil(20, 20), Symmetry::hermitian);
  const auto b = random_values<double>(a.rows(), 1);
  on_every_device([&](const Context& context) {
    for (std::optional<FactorPhase> at : phases) {
      SparseFactorisation<double> factors(a.on(context), Preconditioner::ldlt, {}, stopping_in(at));
      EXPECT_THROW(factors.factor(), InterruptedError);
      at.reset();
      Vector<double> x = poisoned<double>(context, a.rows());
      factors.solve(Vector<double>(context, b), x);
      EXPECT_LE(a.relative_residual(b, x.to_host()), 1e-13);
    }
  });
}

TEST(WatchedFactors, EndASolveAsInterrupted) {
  const auto a = dominant_matrix<double>(stencil(20, 20), Symmetry::hermitian);
  const auto b = random_values<double>(a.rows(), 1);
  on_every_device([&](const Context& context) {
    for (const char* options : {"-ksp_type preonly", "-pc_type lu", "-ksp_type lsqr -pc_type cholesky",
                                "-ksp_type gmres -sub_pc_type ldlt"}) {
      SCOPED_TRACE(options);
      for (std::optional<FactorPhase> at : phases) {
        Solver<double> solver(a.on(context), options);
        solver.set_heartbeat(stopping_in(at));
        const auto [report, x] = solve(solver, context, b);
        EXPECT_EQ(report.reason, StopReason::interrupted);
        EXPECT_EQ(report.relative_residual, 1);
        EXPECT_EQ(x, std::vector<double>(b.size()));
        at = FactorPhase::numeric;
        EXPECT_THROW(solver.set_up(), InterruptedError);
        at.reset();
        expect_solved(a, b, solve(solver, context, b));
      }
    }
  });
}

TEST(WatchedFactors, LeaveTheGuessOfEveryColumn) {
  const Context context = Context::cpu();
  const auto a = dominant_matrix<double>(stencil(9, 9), Symmetry::none);
  DenseMatrix<double> b(context, 81, 40), x(context, 81, 40);
  b.set_random(1);
  x.set_random(2);
  const auto guess = x.column(39).to_host();
  Solver<double> solver(a.on(context), "-pc_type lu -ksp_initial_guess_nonzero");
  solver.set_heartbeat([](const Iterate& /*now*/) { return false; });
  const std::vector<Report> reports = solver.solve(b, x);
  EXPECT_EQ(reports.at(39).reason, StopReason::interrupted);
  EXPECT_EQ(x.column(39).to_host(), guess);
  EXPECT_NEAR(reports.at(39).relative_residual, a.relative_residual(b.column(39).to_host(), guess), 1e-12);
}

// Iterations fail on this indefinite grid, so the choice comes to factors.
TEST(WatchedFactors, EndTheAutomaticChoiceBetweenItsAttempts) {
  const Context context = Context::cpu();
  const HostPattern grid = stencil(60, 60);
  HostMatrix<double> a{grid};
  grid.for_each_entry([&](Index row, Index k) { a.values.push_back(grid.columns[k] == row ? 2.1 : -1); });
  const auto b = random_values<double>(a.rows(), 1);
  for (std::optional<FactorPhase> at : {FactorPhase::ordering, FactorPhase::numeric}) {
    Solver<double> solver(a.on(context), "-ksp_type gmres");
    solver.set_heartbeat(stopping_in(at));
    const auto [report, x] = solve(solver, context, b);
    EXPECT_EQ(report.reason, StopReason::interrupted);
    EXPECT_GT(report.iterations, 0);
    EXPECT_NEAR(report.relative_residual, a.relative_residual(b, x), 1e-12);
    at.reset();
    expect_solved(a, b, solve(solver, context, b));
  }
}

// Whichever thread has the first task, only the heartbeat can end it.
TEST(WatchedFactors, PassOnTheHeartbeatsExceptionFromSharedWork) {
  const Context context = Context::cpu(4);
  const Heartbeat throws = [](const Iterate& /*now*/) -> bool { throw std::logic_error("the user's"); };
  const detail::FactorWatch watch;
  const detail::FactorWatch::Watching watching(watch, throws);
  const auto work = [&, caller = std::this_thread::get_id(),
                     has_begun = std::make_shared<std::atomic<bool>>()](Index /*task*/, int /*thread*/) {
    const bool is_caller = std::this_thread::get_id() == caller;
    if (!is_caller) *has_begun = true;
    for (; !is_caller || !*has_begun; std::this_thread::yield()) watch.check();
  };
  EXPECT_THROW(watch.share(detail::Threads(detail::backend_of(context)), 4, work), std::logic_error);
}

}  // namespace
}  // namespace resolvent::testing
