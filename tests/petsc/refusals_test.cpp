#include "petsc/petsc_user.hpp"
#include "resolvent/context.hpp"

namespace resolvent::testing {
namespace {

auto error_of_solving(KSP ksp, Mat matrix) {
  return error_of([&] { return KSPSolve(ksp, rough_vector(matrix), rough_vector(matrix)); });
}

auto error_of_options(const std::string& options) {
  const auto matrix = grid_matrix();
  const auto ksp = ksp_with(matrix, options);
  return error_of([&] {
    PetscCall(KSPSetType(ksp, "resolvent"));
    PetscCall(KSPSetFromOptions(ksp));
    return KSPSolve(ksp, rough_vector(matrix), rough_vector(matrix));
  });
}

TEST(Refusals, OfAPreconditionerWithNoEntriesToBuildItFrom) {
  const auto matrix = grid_matrix();
  const auto shell = shell_around(matrix);
  for (const char* options : {"-ksp_type resolvent -resolvent_pc_type gamg", "-pc_type resolvent"}) {
    EXPECT_THAT(error_of_solving(ksp_with(shell, options), shell),
                is_error(PETSC_ERR_SUP, "type shell has no entries"));
  }
}

TEST(Refusals, OfOptions) {
  EXPECT_THAT(error_of_options("-resolvent_pc_typ gamg"),
              is_error(PETSC_ERR_ARG_WRONG, "the nearest is -pc_type"));
  EXPECT_THAT(error_of_options("-resolvent_ksp_type"), is_error(PETSC_ERR_ARG_WRONG, "needs a value"));
  EXPECT_THAT(error_of_options("-resolvent_ksp_rtol 1e-3"), is_error(PETSC_ERR_ARG_WRONG, "are the KSP's"));
  EXPECT_THAT(error_of_options("-resolvent_ksp_norm_type unpreconditioned"),
              is_error(PETSC_ERR_ARG_WRONG, "are the KSP's"));
  EXPECT_THAT(error_of_options("-resolvent_device tpu"), is_error(PETSC_ERR_ARG_WRONG, "not 'tpu'"));
  EXPECT_THAT(error_of_options("-resolvent_transport post"), is_error(PETSC_ERR_ARG_WRONG, "auto, staged"));
  for (const std::string type : {"jacobi", "none"}) {
    EXPECT_THAT(error_of_options("-resolvent_pc_type gamg -pc_type " + type),
                is_error(PETSC_ERR_ARG_WRONG, "the PC has the type " + type));
  }
}

TEST(Refusals, OfAMethodsOptionsUnderPetscsMethod) {
  const auto matrix = grid_matrix();
  EXPECT_THAT(error_of_solving(ksp_with(matrix, "-pc_type resolvent -resolvent_ksp_type cg"), matrix),
              is_error(PETSC_ERR_ARG_WRONG, "no effect without -ksp_type resolvent"));
}

TEST(Refusals, AGpuThatIsMissingIsNotReplacedByTheCpu) {
  if (!list_gpus().empty()) GTEST_SKIP() << "there is a GPU";
  EXPECT_THAT(error_of_options("-resolvent_device gpu"), is_error(PETSC_ERR_GPU, "GPU"));
}

TEST(Refusals, OfATransposedSolveWithAnOperatorThatHasNoTranspose) {
  const auto matrix = grid_matrix({.wind = 1});
  const auto ksp = ksp_with(shell_around(matrix), "-ksp_type resolvent");
  EXPECT_THAT(error_of([&] { return KSPSolveTranspose(ksp, rough_vector(matrix), rough_vector(matrix)); }),
              is_error(PETSC_ERR_SUP, "needs MatMultTranspose()"));
  expect_solves(ksp);
}

TEST(Refusals, OfAnExplicitTransposeThatPetscLeftInPlace) {
  const auto matrix = grid_matrix({.wind = 2});
  const auto ksp = ksp_with(matrix, "-ksp_type resolvent -ksp_rtol 1e-10 -ksp_use_explicittranspose");
  const auto x = rough_vector(matrix), b = rough_vector(matrix), found = rough_vector(matrix);
  ok(MatMultTranspose(matrix, x, b));
  for (int round = 0; round < 2; ++round) {
    ok(KSPSolveTranspose(ksp, b, found));
    EXPECT_LE(distance(found, x), 1e-7);
    if (round == 1 && PETSC_VERSION_LT(3, 26, 0)) {
      EXPECT_THAT(error_of_solving(ksp, matrix), is_error(PETSC_ERR_ARG_WRONG, "call KSPSetOperators()"));
    }
    ok(KSPSetOperators(ksp, matrix, matrix));
    expect_solves(ksp);
  }
}

TEST(Refusals, OfANullSpaceThatIsNone) {
  const auto matrix = grid_matrix();
  const Owned<MatNullSpace> space;
  ok(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, nullptr, space.place()));
  ok(MatSetNullSpace(matrix, space));
  EXPECT_THAT(error_of_solving(ksp_with(matrix, "-ksp_type resolvent"), matrix),
              is_error(PETSC_ERR_ARG_WRONG, "null"));
}

TEST(Refusals, AMonitorsErrorPassesThrough) {
  const auto matrix = grid_matrix();
  const auto ksp = ksp_with(matrix, "-ksp_type resolvent");
  const auto give_up = [](KSP, PetscInt, PetscReal, void*) -> PetscErrorCode {
    SETERRQ(PETSC_COMM_SELF, PETSC_ERR_USER, "the monitor gives up");
  };
  ok(KSPMonitorSet(ksp, give_up, nullptr, nullptr));
  EXPECT_THAT(error_of_solving(ksp, matrix), is_error(PETSC_ERR_USER, "the monitor gives up"));
  ok(KSPMonitorCancel(ksp));
  expect_solves(ksp);
}

}  // namespace
}  // namespace resolvent::testing
