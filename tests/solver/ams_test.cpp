// The auxiliary-space Maxwell solver.

#include "solver/application_problems.hpp"

namespace resolvent::testing {
namespace {

using ::testing::HasSubstr;

template <class T>
Solver<T> maxwell_solver(const SparseMatrix<T>& a, const EddyCurrents& problem,
                         const std::string& options = "") {
  Solver<T> solver(a, "-pc_type ams " + options);
  solver.set_discrete_gradient(problem.gradient<T>().on(a.context()),
                               problem.coordinates<T>(RowLayout::even(a.context(), problem.vertices())));
  return solver;
}

/// Returns the iterations that it takes to find a known solution.
template <class T>
Index expect_known_field(Solver<T>& solver, const Context& context, const HostMatrix<T>& a) {
  const std::vector<T> right = random_values<T>(a.rows(), 1);
  const Solution<T> found = solve(solver, context, rounded_product(a, right));
  EXPECT_EQ(found.report.reason, StopReason::converged) << found.report.detail;
  EXPECT_LE(relative_error(found.x, right), 1000 * tolerance<T>);
  return found.report.iterations;
}

template <class T>
Index iterations_for(const Context& context, const EddyCurrents::Settings& settings) {
  const EddyCurrents problem(settings);
  const HostMatrix<T> a = problem.matrix<T>();
  Solver<T> solver = maxwell_solver(a.on(context), problem);
  return expect_known_field(solver, context, a);
}

template <class T>
class AmsInEveryScalar : public ::testing::Test {};
TYPED_TEST_SUITE(AmsInEveryScalar, Scalars);

TYPED_TEST(AmsInEveryScalar, SolvesEddyCurrents) {
  const std::complex<double> conductivity = is_complex<TypeParam> ? std::complex(0.0, 10.0) : 10.0;
  on_every_device([&](const Context& context) {
    EXPECT_LE(iterations_for<TypeParam>(context, {.outside = {1, conductivity}, .core = {1, conductivity}}),
              30);
  });
}

TEST(Ams, IterationsHardlyGrowWithTheMeshOrWithJumps) {
  const Context& context = contexts().back();
  const Index coarse = iterations_for<double>(context, {.cells = 8});
  EXPECT_LE(iterations_for<double>(context, {.cells = 16}), 1.6 * static_cast<double>(coarse));
  EXPECT_LE(iterations_for<double>(context, {.cells = 12, .core = {1e-3, 1e4}}), 40);
  EXPECT_LE(iterations_for<double>(context, {.cells = 12, .has_fixed_walls = false}), 2 * coarse);
}

TEST(Ams, TakesCutPotentialsOnceThereIsIronInAir) {
  const EddyCurrents plain({.cells = 12});
  const HostMatrix<double> with_iron =
      EddyCurrents({.cells = 12, .outside = {1, 1e-2}, .core = {1e-3, 1}}).matrix<double>();
  on_every_device([&](const Context& context) {
    SparseMatrix<double> a = plain.matrix<double>().on(context);
    Solver<double> solver = maxwell_solver(a, plain);
    const Index usual = expect_known_field(solver, context, plain.matrix<double>());
    EXPECT_THAT(solver.view(), HasSubstr("4 spaces"));
    a.values().copy_from(Vector<double>(context, with_iron.values));
    EXPECT_LE(10 * expect_known_field(solver, context, with_iron), 18 * usual);
    EXPECT_THAT(solver.view(), HasSubstr("5 spaces"));
  });
}

TEST(Ams, GivesCholeskyAHermitianMatrixWhereTheCurlCancels) {
  const EddyCurrents problem({.cells = 6, .outside = {0.7, 1e-7}, .core = {0.0013, 30}});
  HostMatrix<double> a = problem.matrix<double>();
  HostMatrix<double> gradient = problem.gradient<double>();
  // Uneven units for the edges make the products round as on an unstructured mesh.
  const auto unit = [](Index edge) { return 1.5 + std::sin(static_cast<double>(edge)); };
  a.for_each_entry([&](Index row, Index k) { a.values[k] *= unit(row) * unit(a.columns[k]); });
  gradient.for_each_entry([&](Index row, Index k) { gradient.values[k] /= unit(row); });
  const std::vector<double> b = rounded_product(a, random_values<double>(a.rows(), 1));
  on_every_device([&](const Context& context) {
    Solver<double> solver(a.on(context), "-ams_pc_type cholesky");
    solver.set_discrete_gradient(gradient.on(context),
                                 problem.coordinates<double>(RowLayout::even(context, problem.vertices())));
    expect_solved(a, b, solve(solver, context, b));
  });
}

/// x is not unique where nothing conducts, but A x is.
TEST(Ams, SolvesWithRegionsOfNoConductivity) {
  on_every_device([](const Context& context) {
    for (const double in_core : {0.0, 100.0}) {
      const EddyCurrents problem({.outside = {1, 0}, .core = {0.01, in_core}});
      const HostMatrix<double> a = problem.matrix<double>();
      const std::vector<double> b = rounded_product(a, random_values<double>(a.rows(), 1));
      for (const auto& [options, most] :
           {std::pair("-ksp_norm_type unpreconditioned", 25), std::pair("", 100)}) {
        Solver<double> solver = maxwell_solver(a.on(context), problem, options);
        const Solution<double> found = solve(solver, context, b);
        expect_solved(a, b, found);
        EXPECT_LE(found.report.iterations, most);
      }
    }
  });
}

TEST(Ams, RefreshesForNewValuesAndRebuildsForNewConductors) {
  on_every_device([](const Context& context) {
    const EddyCurrents problem({.outside = {1, 0}});
    SparseMatrix<double> a = problem.matrix<double>().on(context);
    Solver<double> solver = maxwell_solver(a, problem);
    solver.set_up();
    for (const auto& [conductivity, done] : {std::pair(1.0, "built for"), std::pair(3.0, "refreshed for")}) {
      const auto changed = EddyCurrents({.outside = {1, conductivity}}).matrix<double>();
      a.values().copy_from(Vector<double>(context, changed.values));
      EXPECT_LE(expect_known_field(solver, context, changed), 30);
      EXPECT_THAT(solver.view(), HasSubstr(done));
    }
  });
}

TEST(Ams, RefusesAMeshThatDoesNotFit) {
  const Context& context = contexts().back();
  const EddyCurrents problem({.cells = 2});
  const SparseMatrix<double> a = problem.matrix<double>().on(context);
  HostMatrix<double> gradient = problem.gradient<double>();
  DenseMatrix<double> points = problem.coordinates<double>(RowLayout::even(context, problem.vertices()));
  Solver<double> solver(a, "-pc_type ams");
  const auto give = [&](const DenseMatrix<double>& coordinates) {
    solver.set_discrete_gradient(gradient.on(context), coordinates);
  };

  expect_refusal([&] { solver.set_up(); }, "needs the discrete gradient and the coordinates");
  expect_refusal([&] { give(DenseMatrix<double>(context, 5, 3)); }, "the coordinates are 5 × 3");
  expect_refusal([&] { give(DenseMatrix<double>(context, problem.vertices(), 3)); },
                 "no edge joins two vertices");
  points.column(1).set(not_a_number<double>());
  expect_refusal([&] { give(points); }, "a coordinate is not finite");
  gradient.values[6] = 1;
  expect_refusal([&] { give(points); }, "row 3 of the gradient");
  expect_refusal([] { parse_options("-pc_ams_smoothing_steps 0"); }, "-pc_ams_smoothing_steps");
  expect_refusal([] { parse_options("-pc_type gamg -ams_pc_type lu"); }, "would have no effect");
}

}  // namespace
}  // namespace resolvent::testing
