// -ksp_type preonly -pc_type resolvent, in the place of a direct solver.

#include "petsc/petsc_user.hpp"

namespace resolvent::testing {
namespace {

const std::string preonly = "-ksp_type preonly -pc_type resolvent ";

double relative_residual_of(KSP ksp, Mat matrix) {
  const auto b = rough_vector(matrix);
  const Outcome outcome = solve(ksp, b);
  EXPECT_EQ(outcome.reason, KSP_CONVERGED_ITS);
  return outcome.residual_norm / norm(b);
}

TEST(Preonly, SolvesAtEverySizeWhateverIsNamed) {
  with_each_device([](const std::string& device) {
    for (const PetscInt side : {11, 13, 40}) {
      const auto matrix = grid_matrix({.side = side});
      for (const char* named : {"", "-resolvent_pc_type gamg", "-resolvent_ksp_type cg"})
        EXPECT_LE(
            relative_residual_of(ksp_with(matrix, std::string(preonly).append(named).append(device)), matrix),
            1e-8)
            << side << named;
    }
  });
}

TEST(Preonly, FollowsNewValuesAndATighterTolerance) {
  const auto matrix = grid_matrix({.side = 40, .wind = 1});
  const auto ksp = ksp_with(matrix, preonly + "-resolvent_pc_type gamg");
  EXPECT_LE(relative_residual_of(ksp, matrix), 1e-8);
  ok(MatShift(matrix, 0.1));
  ok(KSPSetTolerances(ksp, 1e-13, 0, 1e4, 1));
  EXPECT_LE(relative_residual_of(ksp, matrix), 1e-13);
  EXPECT_THAT(view_of(ksp), ::testing::HasSubstr("solvers built: 1\n"));
}

TEST(Preonly, AFailureIsAReasonForThatRightHandSideAlone) {
  const auto matrix = grid_matrix({.side = 14, .is_insulated = true});
  const auto ksp = ksp_with(matrix, preonly);
  EXPECT_EQ(solve(ksp, vector_of(matrix, [](PetscInt) { return 1; })).reason, KSP_DIVERGED_PC_FAILED);
  EXPECT_THAT(view_of(ksp), ::testing::HasSubstr("last solve: "));
  const auto b = product(matrix, rough_vector(matrix));
  const Outcome outcome = solve(ksp, b);
  EXPECT_EQ(outcome.reason, KSP_CONVERGED_ITS);
  EXPECT_LE(outcome.residual_norm, 1e-8 * norm(b));
}

TEST(Preonly, SolvesForTheColumnsOfAMatrix) {
  const auto matrix = grid_matrix({.side = 20});
  const Owned<Mat> b, x, residual;
  ok(MatCreateDense(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, 400, 3, nullptr, b.place()));
  ok(MatSetRandom(b, nullptr));
  ok(MatDuplicate(b, MAT_DO_NOT_COPY_VALUES, x.place()));
  ok(KSPMatSolve(ksp_with(matrix, preonly), b, x));
  ok(MatMatMult(matrix, x, MAT_INITIAL_MATRIX, PETSC_DEFAULT, residual.place()));
  ok(MatAXPY(residual, -1, b, SAME_NONZERO_PATTERN));
  PetscReal residual_norm = 0;
  PetscReal rhs_norm = 0;
  ok(MatNorm(residual, NORM_FROBENIUS, &residual_norm));
  ok(MatNorm(b, NORM_FROBENIUS, &rhs_norm));
  EXPECT_LE(residual_norm, 1e-8 * rhs_norm);
}

TEST(Preonly, InsideAnotherPreconditionerSolvesUnlessOneIsNamed) {
  const auto matrix = grid_matrix({.side = 20});
  const auto iterations = [&](const std::string& blocks) {
    return expect_solves(ksp_with(matrix, "-ksp_type fgmres -pc_type bjacobi -sub_pc_type " + blocks))
        .iterations;
  };
  EXPECT_EQ(iterations("resolvent"), iterations("lu"));
  EXPECT_EQ(iterations("resolvent -sub_resolvent_pc_type jacobi"), iterations("jacobi"));
}

}  // namespace
}  // namespace resolvent::testing
