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

}  // namespace
}  // namespace resolvent::testing
