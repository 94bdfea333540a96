#include "multigrid/problems.hpp"

namespace resolvent::testing {
namespace {

using ::testing::HasSubstr;

HostMatrix<double> rippled(double size) {
  return Diffusion{32,
                   [=](int x, int y, int /*axis*/) { return std::exp(size * std::sin(x / 3.0 + y / 5.0)); }}
      .matrix();
}

struct TimeLoop {
  TimeLoop(Context on, const std::string& options)
      : context(std::move(on)), solver(matrix, "-pc_gamg_coarse_eq_limit 20 " + options) {
    step(rippled(0), "built");
  }

  Solution<double> step(const HostMatrix<double>& a, const std::string& expected) {
    std::ranges::copy(a.values, matrix.values().host_overwrite().begin());
    Solution<double> solution = solve(solver, context, b);
    expect_solved(a, b, solution);
    EXPECT_THAT(solver.view(), HasSubstr(expected + " for the latest values"));
    return solution;
  }

  Context context;
  SparseMatrix<double> matrix = rippled(0).on(context);
  std::vector<double> b = random_values<double>(matrix.rows(), 1);
  Solver<double> solver;
};

TEST(MultigridReuse, ARefreshIsNearlyAsGoodAsARebuildAndBetterThanKeeping) {
  on_every_device([](const Context& context) {
    const auto changed = rippled(1);
    const auto kept = TimeLoop(context, "-pc_gamg_reuse keep").step(changed, "kept");
    const auto refreshed = TimeLoop(context, "").step(changed, "refreshed");
    const auto rebuilt = TimeLoop(context, "-pc_gamg_reuse rebuild").step(changed, "built");
    EXPECT_LE(refreshed.report.iterations, rebuilt.report.iterations + 3);
    EXPECT_GE(kept.report.iterations, refreshed.report.iterations + 5);
    EXPECT_EQ(TimeLoop(context, "-pc_gamg_reuse refresh").step(changed, "refreshed").x, refreshed.x);
    EXPECT_EQ(solve(context, changed, random_values<double>(changed.rows(), 1),
                    parse_options("-pc_gamg_coarse_eq_limit 20"))
                  .x,
              rebuilt.x);
  });
}

TEST(MultigridReuse, CanChangeFromStepToStepAndLeavesNothingStale) {
  on_every_device([](const Context& context) {
    TimeLoop loop(context, "-pc_gamg_reuse keep");
    const auto first = loop.step(rippled(0), "kept");
    loop.solver.set_reuse(Reuse::refresh);
    loop.step(rippled(1), "refreshed");
    EXPECT_EQ(loop.step(rippled(0), "refreshed").x, first.x);
    const Index memory = context.counters().bytes_in_use;
    loop.step(rippled(0.5), "refreshed");
    loop.step(rippled(0), "refreshed");
    EXPECT_EQ(context.counters().bytes_in_use, memory);
    loop.solver.set_reuse(Reuse::rebuild);
    loop.step(rippled(1), "built");
  });
}

TEST(MultigridReuse, RebuildsWhereTheValuesHaveOutgrownTheHierarchy) {
  on_every_device([](const Context& context) {
    TimeLoop loop(context, "");
    loop.step(times(1e60, rippled(0)), "built");
    loop.step(times(-1e60, rippled(0)), "built");
    loop.matrix.values().host_modify()[1] = not_a_number<double>();
    EXPECT_EQ(solve(loop.solver, context, loop.b).report.reason, StopReason::not_finite);
    loop.step(rippled(0), "built");
  });
}

TEST(MultigridReuse, RebuildsWhenAWindRises) {
  on_every_device([](const Context& context) {
    TimeLoop loop(context, "");
    EXPECT_LE(loop.step(Diffusion{.wind = 5}.matrix(), "built").report.iterations, 20);
    EXPECT_LE(loop.step(Diffusion{.wind = 6}.matrix(), "refreshed").report.iterations, 20);
  });
}

TEST(MultigridReuse, SolvesSeveralColumnsAsItDoesEach) {
  on_every_device([](const Context& context) {
    TimeLoop loop(context, "");
    const auto a = rippled(0);
    const Index alone = loop.step(a, "refreshed").report.iterations;
    DenseMatrix<double> b(context, a.rows(), 3);
    DenseMatrix<double> x(context, a.rows(), 3);
    b.set_random(1);
    b.column(1).set(0);
    const std::vector<Report> reports = loop.solver.solve(b, x);
    EXPECT_EQ(reports[1].iterations, 0);
    for (const int column : {0, 2}) {
      expect_solved(a, b.column(column).to_host(), {reports[column], x.column(column).to_host()});
      EXPECT_LE(reports[column].iterations, alone + 2);
    }
    EXPECT_EQ(loop.step(a, "refreshed").report.iterations, alone);
  });
}

}  // namespace
}  // namespace resolvent::testing
