// AMS, CPR and variable blocks on several ranks.

#include "distributed/solver/solving.hpp"
#include "solver/application_problems.hpp"

namespace resolvent::testing {
namespace {

/// Finds a known solution in at most 1.3 times the iterations that one rank takes, also after new values.
void expect_as_on_one_rank(const RowLayout& layout, const HostMatrix<double>& a,
                           const std::vector<double>& right, const std::string& options,
                           const std::function<void(Solver<double>&, const RowLayout&)>& give_hints) {
  const std::vector<double> b = rounded_product(a, right);
  const Context alone = layout.context().local();
  Solver<double> of_one(a.on(alone), options);
  give_hints(of_one, RowLayout::even(alone, a.rows()));
  const auto iterations = static_cast<double>(solve(of_one, alone, b).report.iterations);

  SparseMatrix<double> matrix = spread(a, {layout, layout});
  Solver<double> solver(matrix, options);
  give_hints(solver, layout);
  matrix.scale(2);
  solver.set_up();
  matrix.scale(0.5);
  const Solution<double> found = solve(solver, {layout, layout}, b);
  expect_solved(a, b, found);
  EXPECT_LE(relative_error(found.x, right), 1e-5);
  EXPECT_LE(found.report.iterations, 1.3 * iterations + 1);
}

void expect_ams_as_on_one_rank(const EddyCurrents& problem) {
  in_both_layouts(problem.edges(), [&](const RowLayout& layout) {
    expect_as_on_one_rank(layout, problem.matrix<double>(), random_values<double>(problem.edges(), 1),
                          "-pc_type ams", [&](Solver<double>& solver, const RowLayout& edges) {
                            const RowLayout vertices = RowLayout::even(edges.context(), problem.vertices());
                            const RowLayout others = edges.context().is_distributed()
                                                         ? uneven_layout(edges.context(), problem.vertices())
                                                         : vertices;
                            solver.set_discrete_gradient(spread(problem.gradient<double>(), {edges, others}),
                                                         problem.coordinates<double>(vertices));
                          });
  });
}

TEST(DistributedAms, ConvergesAsOnOneRank) {
  expect_ams_as_on_one_rank(EddyCurrents({.cells = 8, .core = {0.01, 100}}));
  expect_ams_as_on_one_rank(EddyCurrents({.cells = 8, .core = {1e-3, 1}}));
}

TEST(DistributedCpr, ConvergesAsOnOneRank) {
  const Reservoir problem{.width = 12, .phases = 3, .pressure_index = 1};
  in_both_layouts(
      3 * problem.cells(),
      [&](const RowLayout& layout) {
        expect_as_on_one_rank(layout, problem.matrix<double>(), problem.solution<double>(), "-pc_type cpr",
                              [](Solver<double>& /*solver*/, const RowLayout& /*rows*/) {});
      },
      3);
}

TEST(DistributedVariableBlocks, EachRankGivesItsOwn) {
  const Reservoir problem{.width = 6, .time_step = 1e4};
  in_both_layouts(
      2 * problem.cells(),
      [&](const RowLayout& layout) {
        expect_as_on_one_rank(layout, problem.matrix<double>(), problem.solution<double>(),
                              "-pc_type vpbjacobi -ksp_type gmres -ksp_gmres_restart 200",
                              [](Solver<double>& solver, const RowLayout& rows) {
                                solver.set_block_sizes(std::vector<Index>(rows.local_rows() / 2, 2));
                              });
      },
      2);
}

}  // namespace
}  // namespace resolvent::testing
