// What -ksp_type resolvent keeps from one solve to the next.

#include "petsc/petsc_user.hpp"

namespace resolvent::testing {
namespace {

using ::testing::HasSubstr;

const std::string with_multigrid = "-ksp_type resolvent -resolvent_pc_type gamg -ksp_rtol 1e-9";

void add_entry(Mat matrix, PetscInt row, PetscInt col, PetscScalar value) {
  ok(MatSetValue(matrix, row, col, value, ADD_VALUES));
  ok(MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY));
  ok(MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY));
}

TEST(Refresh, NewValuesRefreshTheSameSolver) {
  with_each_device([](const std::string& device) {
    const auto matrix = grid_matrix({.side = 30});
    const auto ksp = ksp_with(matrix, with_multigrid + device);
    expect_solves(ksp);
    expect_solves(ksp);
    EXPECT_THAT(view_of(ksp), HasSubstr("built for the latest values"));
    ok(MatScale(matrix, 2));
    expect_solves(ksp);
    ok(MatShift(matrix, 0.5));
    ok(KSPSetOperators(ksp, matrix, matrix));
    expect_solves(ksp);
    add_entry(matrix, 899, 899, 3);
    expect_solves(ksp);
    EXPECT_THAT(view_of(ksp),
                AllOf(HasSubstr("solvers built: 1\n"), HasSubstr("refreshed for the latest values")));
  });
}

TEST(Refresh, SeesValuesThatPetscDoesNotCountAsNew) {
  if (petsc_is_on_gpu()) GTEST_SKIP() << "PETSc's own copy on the GPU would not see them either";
  with_each_device([](const std::string& device) {
    const auto matrix = grid_matrix({.side = 30});
    ok(MatSetOption(matrix, MAT_NEW_NONZERO_LOCATIONS, PETSC_FALSE));
    ok(MatStoreValues(matrix));
    ok(MatShift(matrix, 3));
    const auto ksp = ksp_with(matrix, with_multigrid + device);
    expect_solves(ksp);
    ok(MatRetrieveValues(matrix));
    expect_solves(ksp);
  });
}

TEST(Refresh, SeesAChangeBetweenTheSetUpAndTheSolve) {
  with_each_device([](const std::string& device) {
    const auto matrix = grid_matrix();
    const auto ksp = ksp_with(matrix, "-ksp_type resolvent -ksp_rtol 1e-10" + device);
    ok(KSPSetUp(ksp));
    ok(MatShift(matrix, 3));
    EXPECT_LE(error_of_solution(ksp), 1e-8);
  });
}

TEST(Refresh, ANewPatternOrMatrixBuildsAnother) {
  with_each_device([](const std::string& device) {
    const auto matrix = grid_matrix();
    const auto ksp = ksp_with(matrix, "-ksp_type resolvent -ksp_rtol 1e-9" + device);
    expect_solves(ksp);
    add_entry(matrix, 0, 5, 0.25);  // On the first rank alone.
    expect_solves(ksp);
    ok(MatAXPY(matrix, 0.1,
               matrix_of({144},
                         [](PetscInt row) {
                           return Row{{143 - row, 1}};
                         }),
               DIFFERENT_NONZERO_PATTERN));
    expect_solves(ksp);
    const auto other = grid_matrix({.wind = 3});
    ok(KSPSetOperators(ksp, other, other));
    expect_solves(ksp);
    EXPECT_THAT(view_of(ksp), HasSubstr("solvers built: 4\n"));

    const auto larger = grid_matrix({.side = 15});
    ok(KSPReset(ksp));
    ok(KSPSetOperators(ksp, larger, larger));
    expect_solves(ksp);
  });
}

TEST(Refresh, ReusingThePreconditionerKeepsTheHierarchyButNotTheMatrix) {
  with_each_device([](const std::string& device) {
    const auto matrix = grid_matrix({.side = 30});
    const auto ksp = ksp_with(matrix, with_multigrid + device);
    expect_solves(ksp);
    for (const PetscBool reuses : {PETSC_TRUE, PETSC_FALSE}) {
      ok(KSPSetReusePreconditioner(ksp, reuses));
      ok(MatShift(matrix, 0.1));
      expect_solves(ksp);
      EXPECT_THAT(view_of(ksp), HasSubstr(reuses ? "kept for the latest" : "refreshed for the latest"));
    }
  });
}

TEST(Refresh, ChangingTolerancesAreMetByTheSameSolver) {
  with_each_device([](const std::string& device) {
    const auto matrix = grid_matrix({.side = 30});
    const auto ksp = ksp_with(matrix, with_multigrid + device);
    for (const double tolerance : {1e-2, 1e-5, 1e-11, 1e-3}) {
      ok(KSPSetTolerances(ksp, tolerance, 0, 1e4, 100));
      ok(MatScale(matrix, 1e10));
      const Outcome outcome = expect_solves(ksp);
      EXPECT_NEAR(outcome.reported_norm, outcome.residual_norm, 1e-3 * outcome.residual_norm);
      const auto fresh = ksp_with(matrix, with_multigrid + device);
      ok(KSPSetTolerances(fresh, tolerance, 0, 1e4, 100));
      EXPECT_LE(outcome.iterations, expect_solves(fresh).iterations + 1);
    }
    EXPECT_THAT(view_of(ksp), HasSubstr("solvers built: 1\n"));
  });
}

TEST(Refresh, TheTypeCanChangeBothWays) {
  const auto ksp = ksp_with(grid_matrix(), "-ksp_pc_side right");
  for (const char* type : {"gmres", "resolvent", "gmres", "resolvent"}) {
    ok(KSPSetType(ksp, type));
    expect_solves(ksp);
    EXPECT_THAT(view_of(ksp), HasSubstr(std::string("type: ") + type));
  }
}

}  // namespace
}  // namespace resolvent::testing
