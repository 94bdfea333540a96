// Matrices on which plain smoothed aggregation is slow.

#include "multigrid/problems.hpp"

namespace resolvent::testing {
namespace {

TEST(HardMatrices, StretchedCellsNeedNoThreshold) {
  on_every_device([](const Context& context) {
    for (const double across : {1e-1, 1e-2, 1e-4})
      expect_multigrid_solves(context, bilinear_diffusion(48, across), 20);
    expect_multigrid_solves(context, times(-1, bilinear_diffusion(48, 1e-4)), 20);
  });
}

TEST(HardMatrices, RotatedAnisotropyIsFollowed) {
  on_every_device([](const Context& context) {
    for (const double angle : {0.2, 0.7, 2.0})
      expect_multigrid_solves(context, bilinear_diffusion(48, 1e-3, angle), 42);
  });
}

TEST(HardMatrices, ADenseRowDoesNotJoinAllNodes) {
  on_every_device([](const Context& context) {
    expect_multigrid_solves(context, with_mean_constraint(Diffusion{64}.matrix()), 22);
  });
}

TEST(HardMatrices, AConstraintOnTheMeanMayHoldAFloatingBody) {
  const auto a = with_mean_constraint(Diffusion{.width = 160, .wall = 0}.matrix());
  on_every_device([&](const Context& context) {
    for (const double scale : {1.0, 1e-3, -1.0})
      expect_multigrid_solves(context,
                              in_units(a, [&](Index row) { return row == a.rows() - 1 ? scale : 1; }), 25);
  });
}

TEST(HardMatrices, ADenseNodeDoesNotHideTheBlockSize) {
  constexpr int nodes = 3000;
  const HostPattern graph = with_row_of_length(scattered(nodes, nodes, 1, 1, 0), nodes / 2, nodes);
  const auto a = with_random_values<double>(blocked(graph, 2, 2));
  on_every_device([&](const Context& context) {
    Solver<double> solver(a.on(context), "-pc_type pbjacobi");
    solver.set_up();
    EXPECT_NE(solver.view().find("block size 2"), std::string::npos) << solver.view();
  });
}

TEST(HardMatrices, AConstraintMayBeFarSmallerThanTheStiffness) {
  const auto a = with_mean_constraint(Diffusion{.width = 64, .wall = 0}.matrix());
  const Index last = a.rows() - 1;
  const auto stiff = scaled_entries<double>(
      a, [&](Index row, Index col) { return row == last || col == last ? 1e-4 : 2e11; });
  const std::vector<double> r = random_values<double>(a.rows(), 1);
  on_every_device([&](const Context& context) {
    // The two matrices differ by a change of units, and so must their preconditioners.
    const auto precondition = [&](const HostMatrix<double>& matrix, double stiffness, double constraint) {
      const auto unit = [&](Index row) {
        return row == last ? constraint / std::sqrt(stiffness) : std::sqrt(stiffness);
      };
      std::vector<double> scaled = r;
      for (Index row = 0; row <= last; ++row) scaled[row] *= unit(row);
      Vector<double> z(context, a.rows());
      Solver<double>(matrix.on(context), "-pc_type gamg").precondition(Vector<double>(context, scaled), z);
      std::vector<double> result = z.to_host();
      for (Index row = 0; row <= last; ++row) result[row] *= unit(row);
      return result;
    };
    const std::vector<double> expected = precondition(a, 1, 1);
    const std::vector<double> found = precondition(stiff, 2e11, 1e-4);
    const double size =
        std::abs(std::ranges::max(expected, {}, [](double entry) { return std::abs(entry); }));
    EXPECT_THAT(found, ::testing::Pointwise(::testing::DoubleNear(1e-2 * size), expected));
  });
}

TEST(HardMatrices, AConstraintMayBeFarLargerThanTheConductivity) {
  const auto a = with_mean_constraint(Diffusion{.width = 60, .wall = 0}.matrix());
  const Index last = a.rows() - 1;
  std::vector<double> b = random_values<double>(a.rows(), 1);
  b[last] = 0;
  on_every_device([&](const Context& context) {
    const std::vector<double> expected = solve(context, a, b, parse_options("-pc_type lu")).x;
    for (const double conductivity : {1e-12, 1e-15}) {
      const auto faint = scaled_entries<double>(
          a, [&](Index row, Index col) { return row == last || col == last ? 3e-4 : conductivity; });
      std::vector<double> scaled = b;
      for (double& entry : scaled) entry *= conductivity;
      const auto solution = solve(context, faint, scaled, parse_options("-pc_type gamg"));
      EXPECT_EQ(solution.report.reason, StopReason::converged);
      EXPECT_LE(solution.report.iterations, 35);
      double error = 0;
      for (Index row = 0; row < last; ++row)
        error = std::max(error, std::abs(solution.x[row] - expected[row]));
      EXPECT_LE(error, 1e-8);
    }
  });
}

TEST(HardMatrices, ThreeConstraintsMakeNoSolidOfAScalarField) {
  const auto diffusion = Diffusion{.width = 40, .wall = 0}.matrix();
  const auto n = static_cast<LocalIndex>(diffusion.rows());
  const auto moment = [](int k, Index node) {
    return k == 0 ? 1 : static_cast<double>(k == 1 ? node % 40 : node / 40) / 40;
  };
  HostMatrix<double> a{{n + 3}};
  const auto append = [&](LocalIndex column, double value) {
    a.columns.push_back(column);
    a.values.push_back(value);
  };
  for (LocalIndex row = 0; row < n; ++row) {
    for (Index k = diffusion.offsets[row]; k < diffusion.offsets[row + 1]; ++k)
      append(diffusion.columns[k], diffusion.values[k]);
    for (int k = 0; k < 3; ++k) append(n + k, moment(k, row));
    a.offsets.push_back(a.entries());
  }
  for (int k = 0; k < 3; ++k) {
    for (LocalIndex column = 0; column < n; ++column) append(column, moment(k, column));
    a.offsets.push_back(a.entries());
  }
  const std::vector<double> b = random_values<double>(a.rows(), 1);
  on_every_device([&](const Context& context) {
    const auto solution = solve(context, a, b, parse_options("-ksp_type bcgs -pc_type gamg"));
    expect_solved(a, b, solution);
    EXPECT_LE(solution.report.iterations, 20);
  });
}

TEST(HardMatrices, ScaledUnknownsNeedNoNearNullSpace) {
  const auto a = Diffusion{48}.matrix();
  on_every_device([&](const Context& context) {
    expect_multigrid_solves(context, in_units(a, scattered_unit), 24);
    expect_multigrid_solves(context, in_units(a, [&](Index row) { return 2 * row < a.rows() ? 1 : 1e3; }),
                            24);
  });
}

TEST(HardMatrices, FieldsMayHaveDifferentUnits) {
  const auto a = Truss{.width = 24, .height = 24}.matrix();
  const std::vector<double> b = random_values<double>(a.rows(), 1);
  on_every_device([&](const Context& context) {
    Solver<double> solver(a.on(context), "-pc_gamg_coarse_eq_limit 20");
    solver.set_near_null_space(translations(context, a.rows(), 2));
    const Index alike = solve(solver, context, b).report.iterations;
    expect_multigrid_solves(context, in_units(a, [](Index row) { return row % 2 == 0 ? 1 : 1e3; }),
                            3 * alike / 2);
  });
}

TEST(HardMatrices, ADenseColumnDoesNotJoinAllNodes) {
  // Every node depends on the last one, and that only on the first.
  HostMatrix<double> a = with_mean_constraint(Diffusion{100}.matrix());
  const auto last = static_cast<LocalIndex>(a.rows() - 1);
  a.offsets.back() = a.offsets[last] + 2;
  a.columns.resize(a.offsets.back());
  a.values.resize(a.offsets.back());
  a.columns.back() = last;
  a.for_each_entry([&](Index row, Index k) {
    if (row == last || a.columns[k] == last) a.values[k] = a.columns[k] == row ? 4 : -1;
  });
  on_every_device([&](const Context& context) { expect_multigrid_solves(context, a, 35); });
}

}  // namespace
}  // namespace resolvent::testing
