// Solids, for which multigrid finds the nodes and their rigid-body modes in the matrix.

#include <map>

#include "multigrid/problems.hpp"

namespace resolvent::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

const std::string small_coarsest = "-pc_gamg_coarse_eq_limit 40";
constexpr const char* found_modes = "rigid-body modes found from the matrix";

struct SolidRun {
  Index iterations;
  std::string view;
};

/// Its error is judged against the x that b was made from.
template <class T>
SolidRun solve_solid(Solver<T>& solver, const Context& context, const HostMatrix<T>& a) {
  const std::vector<T> expected = random_values<T>(a.rows(), 1);
  std::vector<T> b;
  for (const Exact entry : a.times(expected))
    b.push_back(scalar<T>(static_cast<double>(entry.real()), static_cast<double>(entry.imag())));
  const Solution<T> solution = solve(solver, context, b);
  EXPECT_EQ(solution.report.reason, StopReason::converged);
  double error = 0;
  for (Index i = 0; i < a.rows(); ++i) error = std::max<double>(error, std::abs(solution.x[i] - expected[i]));
  EXPECT_LE(error, (std::is_same_v<Real<T>, float> ? 1e-2 : 1e-4));
  return {solution.report.iterations, solver.view()};
}

template <class T>
SolidRun solve_solid(const Context& context, const HostMatrix<T>& a, const std::string& options = "") {
  Solver<T> solver(a.on(context), small_coarsest + " " + options);
  return solve_solid(solver, context, a);
}

Index iterations_with_coordinates(const Context& context, const Solid& solid) {
  const auto a = solid.matrix();
  Solver<double> solver(a.on(context), small_coarsest);
  solver.set_coordinates(solid.coordinates(context));
  return solve_solid(solver, context, a).iterations;
}

/// The given unknowns are held by springs of this many times their own stiffness.
HostMatrix<double> with_penalties(HostMatrix<double> a, const std::function<bool(Index)>& is_held,
                                  double factor) {
  a.for_each_entry(
      [&](Index row, Index k) { a.values[k] *= a.columns[k] == row && is_held(row) ? factor : 1; });
  return a;
}

/// The given unknowns keep only their diagonal.
HostMatrix<double> with_cleared(HostMatrix<double> a, const std::function<bool(Index)>& is_held) {
  a.for_each_entry([&](Index row, Index k) {
    if (a.columns[k] != row && (is_held(row) || is_held(a.columns[k]))) a.values[k] = 0;
  });
  return a;
}

/// Plane strain on squares that are cut into two linear triangles. Nodes are numbered along y first.
HostMatrix<double> triangle_strip(int length, int height) {
  using Pair = std::array<int, 2>;
  std::vector<std::map<int, double>> rows(std::size_t{2} * (length + 1) * (height + 1));
  for (int triangle = 0; triangle < 2 * length * height; ++triangle) {
    const int first = triangle / 2 + triangle / 2 / height;
    const int up = triangle % 2;
    const std::array nodes{first, first + (up == 1 ? 1 : height + 1), first + height + 2};
    const std::array slopes{Pair{up - 1, -up}, Pair{1 - 2 * up, 2 * up - 1}, Pair{up, 1 - up}};
    for (int k = 0; k < 36; ++k) {
      const Pair& g = slopes[k / 12];
      const Pair& h = slopes[k / 4 % 3];
      const int i = k / 2 % 2;
      const int j = k % 2;
      rows[2 * nodes[k / 12] + i][2 * nodes[k / 4 % 3] + j] +=
          1.5 * g[i] * h[j] + g[j] * h[i] + (i == j ? g[0] * h[0] + g[1] * h[1] : 0);
    }
  }
  HostMatrix<double> a{{std::ssize(rows)}};
  for (const auto& row : rows) {
    for (const auto& [column, value] : row) {
      a.columns.push_back(column);
      a.values.push_back(value);
    }
    a.offsets.push_back(a.entries());
  }
  return with_cleared(a, [&](Index row) { return row / 2 <= height; });
}

template <class T>
class SolidsOfEachScalar : public ::testing::Test {};
TYPED_TEST_SUITE(SolidsOfEachScalar, Scalars);

TYPED_TEST(SolidsOfEachScalar, ShowTheirModesInAnyUnitsAndWithEitherSign) {
  on_every_device([](const Context& context) {
    for (const auto& [solid, unit] :
         {std::pair{Solid{.cells = {6, 4, 4}}, 2e11}, {Solid{.cells = {12, 10}}, -1e-9}}) {
      const auto a =
          scaled_entries<TypeParam>(solid.matrix(), [factor = unit](Index, Index) { return factor; });
      const SolidRun run = solve_solid(context, a);
      EXPECT_THAT(run.view, HasSubstr(found_modes));
      EXPECT_LE(run.iterations, 20);
    }
  });
}

TEST(Solids, NeedNoCoordinatesWhateverTheirMaterialAndOrder) {
  on_every_device([](const Context& context) {
    for (const Solid& solid :
         {Solid{}, Solid{.poisson = 0}, Solid{.poisson = 0.25, .shuffles = true},
          Solid{.cells = {6, 6, 6}, .poisson = 0.49}, Solid{.cells = {60, 8}, .shuffles = true}}) {
      SCOPED_TRACE(solid.poisson);
      const auto a = solid.matrix();
      const SolidRun found = solve_solid(context, a);
      EXPECT_THAT(found.view, HasSubstr(found_modes));
      EXPECT_LE(10 * found.iterations, 13 * iterations_with_coordinates(context, solid));

      Solver<double> by_translations(a.on(context), small_coarsest);
      by_translations.set_near_null_space(translations(context, a.rows(), solid.axes()));
      const SolidRun given = solve_solid(by_translations, context, a);
      EXPECT_THAT(given.view, Not(HasSubstr(found_modes)));
      EXPECT_LE(4 * found.iterations, 3 * given.iterations);
    }
  });
}

TEST(Solids, MayHaveHolesInTheirBlocks) {
  const auto whole = Solid{}.matrix();
  on_every_device([&](const Context& context) {
    for (const auto& a : {whole, with_identity_rows(whole, 401)}) {
      const SolidRun with_holes = solve_solid(context, without_zeros(a));
      EXPECT_THAT(with_holes.view, HasSubstr(found_modes));
      EXPECT_LE(with_holes.iterations, solve_solid(context, a).iterations + 1);
    }
  });
}

// Some of this mesh's rows also look like those of a body in space.
TEST(Solids, InAPlaneAreNotGivenThreeAxes) {
  const auto a = without_zeros(triangle_strip(80, 8));
  on_every_device([&](const Context& context) {
    const SolidRun run = solve_solid(context, a);
    EXPECT_THAT(run.view, HasSubstr(found_modes));
    EXPECT_EQ(run.iterations, solve_solid(context, a, "-mat_block_size 2").iterations);
  });
}

TEST(Solids, MayHaveTheirColumnsInAnyOrder) {
  const auto sorted = Solid{}.matrix();
  HostMatrix<double> a = sorted;
  for (Index row = 0; row < a.rows(); ++row) {
    const auto turn = [&](auto& entries) {
      const auto first = entries.begin() + a.offsets[row];
      std::rotate(first, first + row % 7, entries.begin() + a.offsets[row + 1]);
    };
    turn(a.columns);
    turn(a.values);
  }
  on_every_device([&](const Context& context) {
    const SolidRun run = solve_solid(context, a);
    EXPECT_THAT(run.view, HasSubstr(found_modes));
    EXPECT_LE(run.iterations, solve_solid(context, sorted).iterations + 1);
  });
}

TEST(Solids, ShowTheirModesBetweenRollers) {
  // The faces z = 0 and z = 9 keep their height, so the beam bends freely along y.
  const Solid solid{.cells = {40, 3, 9}};
  const auto a = with_cleared(solid.matrix(), [](Index row) { return row % 3 == 2 && row / 480 % 9 == 0; });
  on_every_device(
      [&](const Context& context) { EXPECT_THAT(solve_solid(context, a).view, HasSubstr(found_modes)); });
}

TEST(Solids, MayBeDamped) {
  using T = std::complex<double>;
  const auto a = scaled_entries<T>(Solid{}.matrix(), [](Index, Index) { return T{1, 0.01}; });
  on_every_device([&](const Context& context) {
    const SolidRun run = solve_solid(context, a);
    EXPECT_THAT(run.view, HasSubstr(found_modes));
    EXPECT_LE(run.iterations, 30);
  });
}

TEST(Solids, MayBeHeldByConstraintsOnTheirMeanMotion) {
  on_every_device([&](const Context& context) {
    for (const Solid& solid :
         {Solid{.cells = {9, 9, 9}, .floats = true}, Solid{.cells = {80, 8}, .floats = true}}) {
      const auto first = with_mean_motion_held(solid, 1);
      SparseMatrix<double> matrix = first.on(context);
      Solver<double> solver(matrix, small_coarsest);
      const SolidRun run = solve_solid(solver, context, first);
      EXPECT_THAT(run.view, HasSubstr(found_modes));
      EXPECT_LE(run.iterations, 25);

      const auto steel = with_mean_motion_held(solid, 2e11);
      matrix.values().copy_from(Vector<double>(context, steel.values));
      std::vector<double> b = random_values<double>(steel.rows() - solid.axes() * (solid.axes() + 1) / 2, 1);
      b.resize(steel.rows());
      const auto solution = solve(solver, context, b);
      expect_solved(steel, b, solution);
      EXPECT_LE(solution.report.iterations, 50);
      expect_solved(
          first, b,
          solve(
              context, first, b,
              parse_options(
                  "-pc_type fieldsplit -pc_fieldsplit_schur_precondition full -fieldsplit_1_pc_type ldlt")));
    }
  });
}

TEST(Solids, OfSteelAndRubberShowTheirModes) {
  const Solid solid{.cells = {80, 8}, .is_soft = [](int x, int /*y*/) { return x / 10 % 2 == 1; }};
  on_every_device([&](const Context& context) {
    const SolidRun found = solve_solid(context, solid.matrix());
    EXPECT_THAT(found.view, HasSubstr(found_modes));
    EXPECT_LE(2 * found.iterations, 3 * iterations_with_coordinates(context, solid));
  });
}

// This is the velocity's block in a flow around very viscous drops.
TEST(Solids, HeldAllRoundLetStiffInclusionsTurn) {
  const Solid solid{.cells = {48, 48},
                    .poisson = 0,
                    .floats = true,
                    .is_soft = [](int x, int y) { return (x + 4) % 16 < 8 || (y + 4) % 16 < 8; },
                    .soft_poisson = 0};
  const auto a = with_cleared(solid.matrix(),
                              [](Index row) { return row / 2 % 49 % 48 == 0 || row / 2 / 49 % 48 == 0; });
  on_every_device([&](const Context& context) {
    Solver<double> with_coordinates(a.on(context), small_coarsest);
    with_coordinates.set_coordinates(solid.coordinates(context));
    const SolidRun found = solve_solid(context, a);
    EXPECT_THAT(found.view, HasSubstr(found_modes));
    EXPECT_LE(10 * found.iterations, 13 * solve_solid(with_coordinates, context, a).iterations);
  });
}

TEST(Solids, MayFloat) {
  on_every_device([](const Context& context) {
    for (const Solid& solid :
         {Solid{.cells = {160, 8}, .floats = true}, Solid{.cells = {24, 4, 4}, .floats = true},
          Solid{.cells = {8, 8, 8}, .shuffles = true, .floats = true}}) {
      const auto a = solid.matrix();
      std::vector<double> b(a.rows());
      a.for_each_entry([&](Index row, Index k) { b[row] += a.values[k] * std::sin(a.columns[k] / 100.0); });
      // The default test goes on to the level of rounding, since the matrix is singular.
      for (const std::string options : {"-ksp_norm_type unpreconditioned", ""}) {
        Solver<double> solver(a.on(context), "-ksp_type cg -pc_type gamg " + options);
        solver.set_coordinates(solid.coordinates(context));
        const Solution<double> solution = solve(solver, context, b);
        expect_solved(a, b, solution);
        EXPECT_LE(solution.report.iterations, options.empty() ? 120 : 30);
      }
    }
  });
}

TEST(Solids, TakeNewValuesIntoTheirPaddedBlocks) {
  const auto first = without_zeros(Solid{}.matrix());
  const auto second = with_penalties(
      first, [](Index row) { return row % 7 == 0; }, 1.001);
  on_every_device([&](const Context& context) {
    SparseMatrix<double> a = first.on(context);
    Solver<double> solver(a, small_coarsest);
    const Index before = solve_solid(solver, context, first).iterations;
    a.values().copy_from(Vector<double>(context, second.values));
    const SolidRun after = solve_solid(solver, context, second);
    EXPECT_THAT(after.view, HasSubstr("refreshed"));
    EXPECT_LE(after.iterations, before + 1);
  });
}

TEST(Solids, RollOnPenaltiesAsOnClearedRows) {
  const Solid solid{.cells = {12, 6, 6}};
  // The nodes of the face z = 0 cannot leave it.
  const auto is_held = [&](Index row) { return row % 3 == 2 && row < 3 * 12 * 7; };
  const HostMatrix<double> cleared = with_cleared(solid.matrix(), is_held);
  on_every_device([&](const Context& context) {
    const Index plain = solve_solid(context, cleared).iterations;
    for (const double factor : {1e8, 1e30})
      EXPECT_LE(solve_solid(context, with_penalties(solid.matrix(), is_held, factor)).iterations, plain + 2);
  });
}

TEST(Solids, SolveSeveralColumnsAsTheyDoEach) {
  const auto a = Solid{.cells = {8, 4, 4}}.matrix();
  on_every_device([&](const Context& context) {
    Solver<double> solver(a.on(context), small_coarsest);
    DenseMatrix<double> b(context, a.rows(), 6);
    DenseMatrix<double> x(context, a.rows(), 6);
    b.set_random(1);
    b.column(1).set(0);
    const std::vector<Report> reports = solver.solve(b, x);
    for (const int column : {0, 2, 5}) {
      expect_solved(a, b.column(column).to_host(), {reports[column], x.column(column).to_host()});
      EXPECT_LE(reports[column].iterations,
                solve(solver, context, b.column(column).to_host()).report.iterations + 1);
    }
  });
}

// Each node's two fields diffuse, and are coupled by one fixed matrix.
TEST(Solids, AreNotSeenInOtherSystems) {
  const auto scalar_problem = Diffusion{}.matrix();
  HostMatrix<double> a{{2 * scalar_problem.cols}};
  for (Index row = 0; row < a.cols; ++row) {
    for (Index k = scalar_problem.offsets[row / 2]; k < scalar_problem.offsets[row / 2 + 1]; ++k) {
      for (const int field : {0, 1}) {
        a.columns.push_back(2 * scalar_problem.columns[k] + field);
        a.values.push_back((field == row % 2 ? 1 : 0.8) * scalar_problem.values[k]);
      }
    }
    a.offsets.push_back(a.entries());
  }
  on_every_device([&](const Context& context) {
    EXPECT_THAT(solve_solid(context, a).view, Not(HasSubstr(found_modes)));
    EXPECT_THAT(solve_solid(context, bilinear_diffusion(48, 1e-4, std::acos(0.0))).view,
                HasSubstr("    1  2 × Chebyshev"));
  });
}

}  // namespace
}  // namespace resolvent::testing
