// The constrained pressure residual method.

#include <fmt/core.h>

#include "solver/application_problems.hpp"

namespace resolvent::testing {
namespace {

using ::testing::HasSubstr;

struct CprRun {
  Index iterations;
  std::string view;
};

/// The pressures and the saturations must each be right.
template <class T>
CprRun expect_known_step(const Context& context, const Reservoir& problem, const std::string& options = "") {
  const HostMatrix<T> a = problem.matrix<T>();
  const std::vector<T> right = problem.solution<T>();
  Solver<T> solver(a.on(context), "-pc_type cpr " + options);
  const Solution<T> found = solve(solver, context, rounded_product(a, right));
  EXPECT_EQ(found.report.reason, StopReason::converged) << found.report.detail;
  for (int unknown = 0; unknown < problem.phases; ++unknown)
    EXPECT_LE(relative_error(found.x, right, unknown, problem.phases), 1000 * tolerance<T>);
  return {found.report.iterations, solver.view()};
}

template <class T>
class CprInEveryScalar : public ::testing::Test {};
TYPED_TEST_SUITE(CprInEveryScalar, Scalars);

TYPED_TEST(CprInEveryScalar, SolvesANewtonStepInSiUnits) {
  on_every_device(
      [](const Context& context) { EXPECT_LE(expect_known_step<TypeParam>(context, {}).iterations, 30); });
}

TEST(Cpr, FindsTheCellsAndTheirPressures) {
  for (const int phases : {2, 3, 4}) {
    for (const int index : {0, phases - 1}) {
      const CprRun run =
          expect_known_step<double>(contexts().back(), {.phases = phases, .pressure_index = index});
      EXPECT_THAT(run.view, HasSubstr(fmt::format("{} unknowns a cell, of which the pressure is number {}",
                                                  phases, index)));
      EXPECT_LE(run.iterations, 30);
    }
  }
}

TEST(Cpr, DecouplesWhateverTheScalesOfTheEquations) {
  const Context& context = contexts().back();
  const CprRun in_masses = expect_known_step<double>(
      context, {.scale = [](Index /*cell*/, int phase) { return phase == 0 ? 1e3 : 0.7; }});
  EXPECT_THAT(in_masses.view, HasSubstr("true_impes"));
  EXPECT_LE(in_masses.iterations, 30);
  const CprRun by_cell = expect_known_step<double>(
      context, {.scale = [](Index cell, int /*phase*/) { return 2 + std::sin(static_cast<double>(cell)); }});
  EXPECT_THAT(by_cell.view, HasSubstr("quasi_impes"));
  EXPECT_LE(by_cell.iterations, 40);
  EXPECT_THAT(expect_known_step<double>(context, {}, "-pc_cpr_decoupling sum").view, HasSubstr("; sum"));
}

TEST(Cpr, CyclicColoursComeCloseToTheNaturalOrder) {
  const auto iterations = [](const std::string& ordering) {
    return expect_known_step<double>(contexts().back(), {.width = 14, .time_step = 1e8},
                                     "-cpr_smoother_" + ordering)
        .iterations;
  };
  const Index cyclic = iterations("pc_bilu_colors 16");
  EXPECT_LT(cyclic, iterations("pc_factor_mat_ordering_type multicolor"));
  EXPECT_LE(cyclic, 1.75 * static_cast<double>(iterations("pc_factor_mat_ordering_type natural")));
}

TEST(Cpr, RefusesWhatHasNoCells) {
  const SparseMatrix<double> scalar_problem = Reservoir{.phases = 1}.matrix<double>().on(contexts().back());
  expect_refusal([&] { Solver<double>(scalar_problem, "-pc_type cpr").set_up(); }, "shows no such blocks");
  const SparseMatrix<double> a = Reservoir{.width = 3}.matrix<double>().on(contexts().back());
  expect_refusal([&] { Solver<double>(a, "-pc_cpr_pressure_index 2").set_up(); }, "a cell has 2 unknowns");
  expect_refusal([&] { Solver<double>(a, "-pc_type cpr -mat_block_size 4").set_up(); }, "does not divide");
  expect_refusal([] { parse_options("-pc_type ilu -pc_cpr_decoupling sum"); }, "would have no effect");
}

}  // namespace
}  // namespace resolvent::testing
