#include "c_api/c_user.hpp"

namespace resolvent::testing {
namespace {

/// A plane truss of side × side nodes, whose first line is held.
struct Truss {
  static constexpr Index side = 24;
  static constexpr Index nodes = side * (side - 1);

  Truss() {
    for (Index node = 0; node < side * side; ++node) {
      for (const auto& [di, dj] : {std::pair(1, 0), std::pair(0, 1), std::pair(1, 1), std::pair(-1, 1)}) {
        const Index i = node % side + di, j = node / side + dj;
        if (i >= 0 && i < side && j < side)
          add_bar(node - side, j * side + i - side, {double(di), double(dj)});
      }
    }
    for (Index node = 0; node < nodes; ++node) {
      const auto [j, i] = std::div(node, side);
      coordinates[node] = static_cast<double>(i);
      coordinates[nodes + node] = static_cast<double>(j);
    }
  }

  void add_bar(Index a, Index b, std::array<double, 2> along) {
    for (const Index from : {a, b}) {
      for (const Index to : {a, b}) {
        for (int k = 0; k < 4; ++k)
          stiffness.add(2 * from + k / 2, 2 * to + k % 2,
                        (from == to ? 1 : -1) * along.at(k / 2) * along.at(k % 2));
      }
    }
  }

  CooArrays<double> stiffness;
  std::vector<double> coordinates = std::vector<double>(2 * nodes);
};

TEST(CHints, CoordinatesSpeedUpMultigridOnATruss) {
  const Truss truss;
  const auto expected = random_values<double>(2 * Truss::nodes, 1);
  std::vector<double> load(expected.size());
  for (std::size_t k = 0; k < truss.stiffness.values.size(); ++k) {
    const Index row = truss.stiffness.rows[k], column = truss.stiffness.columns[k];
    if (row >= 0 && column >= 0) load[row] += truss.stiffness.values[k] * expected[column];
  }
  for_every_user([&](const CUser& user) {
    MatrixHandle matrix;
    expect_success(create_coo(user, 2 * Truss::nodes, truss.stiffness, 0, matrix));
    const SolverHandle solver = make_solver(matrix, "-ksp_type cg -pc_type gamg -ksp_rtol 1e-10");
    const auto iterations = [&] {
      const UsersArray b(user, load), x(user, load);
      resolvent_report report;
      expect_success(resolvent_solver_solve(solver.get(), 1, b.data(), x.data(), user.memory, &report));
      expect_close(x.download(), expected, 1e-6);
      return report.iterations;
    };
    const UsersArray ones(user, std::vector(load.size(), 1.0)), coordinates(user, truss.coordinates);
    expect_success(resolvent_solver_set_near_null_space(solver.get(), 1, ones.data(), user.memory));
    const Index with_constants = iterations();
    expect_refusal(resolvent_solver_set_coordinates(solver.get(), 0, coordinates.data(), user.memory),
                   "axes is 0");
    expect_success(resolvent_solver_set_coordinates(solver.get(), 2, coordinates.data(), user.memory));
    EXPECT_LT(iterations(), with_constants);
  });
}

TEST(CHints, TheTwoNullSpacesMayDiffer) {
  for_every_user([](const CUser& user) {
    // A (1, 1)ᵀ = 0 and (2, 1) A = 0, so the part (2, 1) of b is dropped.
    const SolverHandle solver =
        make_solver(make_matrix(user, CsrArrays<double>{2, {0, 2, 4}, {0, 1, 0, 1}, {1, -1, -2, 2}}),
                    "-ksp_type gmres -pc_type none");
    const UsersArray right(user, std::vector{1.0, 1.0}), left(user, std::vector{2.0, 1.0});
    expect_success(
        resolvent_solver_set_null_spaces(solver.get(), 1, right.data(), 1, left.data(), user.memory));
    const UsersArray b(user, std::vector{2.0 + 2, -4.0 + 1}), x(user, std::vector(2, 0.0));
    expect_success(resolvent_solver_solve(solver.get(), 1, b.data(), x.data(), user.memory, nullptr));
    expect_close(x.download(), {1, -1}, 1e-10);
  });
}

TEST(CHints, AHierarchyThatIsKeptIsTheSamePreconditioner) {
  for_every_user([](const CUser& user) {
    const MatrixHandle matrix = make_matrix(user, tridiagonal(20, 20, -1.0, 4.0, -1.0));
    const SolverHandle solver = make_solver(matrix, "-pc_type gamg -pc_gamg_precision full");
    const auto expected = random_values<double>(20, 1);
    // So small a hierarchy is one level, which is inverted.
    const auto expect_inverse_of = [&](double diagonal) {
      const UsersArray r(user, tridiagonal(20, 20, -1.0, diagonal, -1.0).times(expected)),
          z(user, std::vector(20, 0.0));
      expect_success(
          resolvent_solver_precondition(solver.get(), RESOLVENT_PLAIN, 1, r.data(), z.data(), user.memory));
      expect_close(z.download(), expected, 1e-10);
    };
    const auto change = [&](resolvent_reuse reuse, double diagonal) {
      expect_success(resolvent_solver_set_reuse(solver.get(), reuse));
      const UsersArray values(user, tridiagonal(20, 20, -1.0, diagonal, -1.0).values);
      expect_success(resolvent_matrix_set_values(matrix.get(), values.data(), user.memory));
    };
    expect_inverse_of(4);
    change(RESOLVENT_REUSE_KEEP, 5);
    expect_inverse_of(4);
    change(RESOLVENT_REUSE_REBUILD, 6);
    expect_inverse_of(6);
    expect_refusal(resolvent_solver_set_reuse(solver.get(), RESOLVENT_LU), "reuse is 700");
  });
}

}  // namespace
}  // namespace resolvent::testing
