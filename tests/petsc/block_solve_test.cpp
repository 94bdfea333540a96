// KSPMatSolve()

#include "petsc/petsc_user.hpp"

namespace resolvent::testing {
namespace {

TEST(BlockSolve, FindsEveryColumn) {
  with_each_device([](const std::string& device) {
    const auto matrix = skewed_matrix(20);
    for (const char* options :
         {"", "-resolvent_pc_type gamg", "-pc_type jacobi", "-ksp_matsolve_batch_size 4"}) {
      const auto ksp = ksp_with(matrix, "-ksp_type resolvent -ksp_rtol 1e-11 " + (options + device));
      EXPECT_LE(error_of_columns(ksp, 6), 1e-8) << options;
    }
  });
}

TEST(BlockSolve, TakesTheColumnsTogetherUnlessAMonitorWatches) {
  const auto ksp = ksp_with(grid_matrix({.side = 20}), "-ksp_type resolvent -ksp_rtol 1e-11");
  int single_solves = 0;
  const auto count = [](KSP, Vec, Vec, void* calls) {
    ++*static_cast<int*>(calls);
    return PetscErrorCode{};
  };
  ok(KSPSetPreSolve(ksp, count, &single_solves));
  EXPECT_LE(error_of_columns(ksp, 5), 1e-8);
  EXPECT_EQ(single_solves, 0);
  ok(KSPMonitorSet(
      ksp, [](KSP, PetscInt, PetscReal, void*) { return PetscErrorCode{}; }, nullptr, nullptr));
  EXPECT_LE(error_of_columns(ksp, 5), 1e-8);
  EXPECT_EQ(single_solves, 5);
}

TEST(BlockSolve, StartsFromAGuessOnRequest) {
  const auto matrix = grid_matrix({.side = 20});
  const auto x = rough_columns(matrix, 3);
  const auto ksp =
      ksp_with(matrix, "-ksp_type resolvent -resolvent_pc_type jacobi -ksp_initial_guess_nonzero");
  ok(KSPMatSolve(ksp, products(matrix, x), x));
  PetscInt iterations = -1;
  ok(KSPGetIterationNumber(ksp, &iterations));
  EXPECT_EQ(iterations, 0);
  EXPECT_EQ(relative_error(x, rough_columns(matrix, 3)), 0);
}

TEST(BlockSolve, OneColumnThatFailsIsAFailure) {
  const auto matrix = grid_matrix({.side = 20});
  const auto b = rough_columns(matrix, 3), x = rough_columns(matrix, 3);
  Vec last = nullptr;
  ok(MatDenseGetColumnVecWrite(b, 2, &last));
  ok(VecSet(last, 0));
  ok(MatDenseRestoreColumnVecWrite(b, 2, &last));
  const auto ksp = ksp_with(matrix, "-ksp_type resolvent -resolvent_pc_type jacobi -ksp_max_it 3");
  ok(KSPMatSolve(ksp, b, x));
  KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
  ok(KSPGetConvergedReason(ksp, &reason));
  EXPECT_EQ(reason, KSP_DIVERGED_ITS);
  ok(KSPSetErrorIfNotConverged(ksp, PETSC_TRUE));
  EXPECT_THAT(error_of([&] { return KSPMatSolve(ksp, b, x); }),
              is_error(PETSC_ERR_NOT_CONVERGED, "DIVERGED_ITS"));
}

TEST(BlockSolve, ARankMayHaveNoRows) {
  int rank = 0;
  MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
  const auto matrix = grid_matrix({.side = 12, .local_rows = rank == rank_count() - 1 ? 144 : 0});
  for (const char* options :
       {"-ksp_type resolvent", "-ksp_type preonly -pc_type lu -pc_factor_mat_solver_type resolvent"})
    EXPECT_LE(error_of_columns(ksp_with(matrix, options + std::string(" -ksp_rtol 1e-11")), 3), 1e-8);
}

TEST(BlockSolve, UndoesPetscsDiagonalScaling) {
  for (const char* fix : {"", " -ksp_diagonal_scale_fix"}) {
    const std::string options = std::string("-ksp_type resolvent -ksp_rtol 1e-11 -ksp_diagonal_scale") + fix;
    EXPECT_LE(error_of_columns(ksp_with(skewed_matrix(), options), 3), 1e-8);
    EXPECT_LE(error_of_solution(ksp_with(skewed_matrix(), options), true), 1e-8);
#if PETSC_VERSION_GE(3, 20, 0)
    const auto matrix = skewed_matrix();
    const auto known = rough_columns(matrix, 3), b = products(matrix, known, true),
               found = products(matrix, known);
    ok(KSPMatSolveTranspose(ksp_with(matrix, options), b, found));
    EXPECT_LE(relative_error(found, known), 1e-8);
#endif
  }
}

TEST(BlockSolve, SolvesAfterTheMethodHasBecomePreonly) {
  for (const bool has_solved : {false, true}) {
    const auto ksp = ksp_with(grid_matrix(), "-ksp_type cg -pc_type resolvent -resolvent_pc_type jacobi");
    if (has_solved) error_of_solution(ksp);
    ok(KSPSetType(ksp, KSPPREONLY));
    EXPECT_LE(error_of_columns(ksp, 3), 1e-6);
  }
}

}  // namespace
}  // namespace resolvent::testing
