// -pc_type resolvent, under PETSc's own methods.

#include "petsc/petsc_user.hpp"

namespace resolvent::testing {
namespace {

using ::testing::HasSubstr;

const std::string under_cg =
    "-ksp_type cg -ksp_norm_type unpreconditioned -ksp_rtol 1e-9 -pc_type resolvent ";

Owned<Vec> applied(KSP ksp, Vec r) {
  PC pc = nullptr;
  Owned<Vec> z;
  ok(KSPGetPC(ksp, &pc));
  ok(VecDuplicate(r, z.place()));
  ok(PCApply(pc, r, z));
  return z;
}

TEST(Pc, GivesWhatPetscsOwnDoes) {
  with_each_device([](const std::string& device) {
    const auto matrix = matrix_of({.rows = 36, .block_size = 3}, [](PetscInt row) {
      return Row{{row - 1, 3}, {row, 7 + row}, {row + 4, 1}};
    });
    const auto r = rough_vector(matrix);
    const std::string ours = device + " -pc_type resolvent -resolvent_pc_type ";
    for (const std::string type : {"none", "jacobi", "pbjacobi"}) {
      const auto petscs = applied(ksp_with(matrix, "-pc_type " + type), r);
      EXPECT_LE(distance(applied(ksp_with(matrix, ours + type), r), petscs), 1e-14) << type;
    }
  });
}

TEST(Pc, IsLinearEnoughForGmresOnTheLeft) {
  with_each_device([](const std::string& device) {
    const auto ksp = ksp_with(grid_matrix({.side = 40, .wind = 1}),
                              "-ksp_rtol 1e-12 -pc_type resolvent -resolvent_pc_type gamg" + device);
    EXPECT_LT(expect_solves(ksp, 30).iterations, 30);  // PETSc tests M⁻¹r, and not r.
  });
}

TEST(Pc, ChoosesOneThatHelps) {
  with_each_device([](const std::string& device) {
    const auto matrix = grid_matrix({.side = 60});
    const PetscInt plain = expect_solves(ksp_with(matrix, under_cg + "-pc_type none")).iterations;
    const auto ksp = ksp_with(matrix, under_cg + device);
    EXPECT_LT(expect_solves(ksp).iterations, plain / 5);
    EXPECT_THAT(view_of(ksp),
                AllOf(HasSubstr("type: resolvent"), HasSubstr("(chosen)"), Not(HasSubstr("method:"))));
  });
}

TEST(Pc, RefreshesUnlessItIsToLag) {
  with_each_device([](const std::string& device) {
    const auto matrix = grid_matrix({.side = 30});
    const auto r = rough_vector(matrix);
    const auto ksp = ksp_with(matrix, under_cg + "-resolvent_pc_type gamg" + device);
    expect_solves(ksp);
    const auto first = applied(ksp, r);

    ok(KSPSetReusePreconditioner(ksp, PETSC_TRUE));
    ok(MatScale(matrix, 4));
    EXPECT_EQ(distance(applied(ksp, r), first), 0);

    ok(KSPSetReusePreconditioner(ksp, PETSC_FALSE));
    ok(VecScale(first, 0.25));
    EXPECT_LE(distance(applied(ksp, r), first), 1e-6 * norm(first));
    EXPECT_THAT(view_of(ksp), AllOf(HasSubstr("solvers built: 1\n"), HasSubstr("refreshed for the latest")));
  });
}

TEST(Pc, NeedsOnlyTheSecondMatrixToHaveEntries) {
  const auto matrix = grid_matrix();
  expect_solves(ksp_with(shell_around(matrix), under_cg, matrix));
}

TEST(Pc, IsBuiltByKspSetUp) {
  for (const std::string& options : {under_cg, std::string("-pc_type resolvent -resolvent_pc_type gamg")}) {
    const auto ksp = ksp_with(grid_matrix({.side = 30}), options);
    ok(KSPSetUp(ksp));
    EXPECT_THAT(view_of(ksp), HasSubstr("built for the latest values")) << options;
  }
}

TEST(Pc, CopesWithANullSpace) {
  with_each_device([](const std::string& device) {
    const auto matrix = grid_matrix({.side = 30, .is_insulated = true});
    const Owned<MatNullSpace> space;
    ok(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, nullptr, space.place()));
    ok(MatSetNullSpace(matrix, space));
    EXPECT_LT(expect_solves(ksp_with(matrix, under_cg + "-resolvent_pc_type gamg" + device)).iterations, 25);
  });
}

TEST(Pc, ALostPivotIsAReasonUntilTheValuesChange) {
  const auto matrix = matrix_of({10}, [](PetscInt row) { return Row{{row, row == 7 ? 0 : 2}}; });
  const auto ksp = ksp_with(matrix, under_cg + "-resolvent_pc_type pbjacobi");
  EXPECT_EQ(solve(ksp, rough_vector(matrix)).reason, KSP_DIVERGED_PC_FAILED);
  EXPECT_THAT(view_of(ksp), HasSubstr("failed: "));
  ok(MatShift(matrix, 1));
  ok(KSPSetOperators(ksp, matrix, matrix));  // As PETSc's own factors need too.
  EXPECT_GT(solve(ksp, rough_vector(matrix)).reason, 0);
}

TEST(Pc, TheTypeCanChangeBothWays) {
  const auto ksp = ksp_with(grid_matrix(), under_cg);
  PC pc = nullptr;
  ok(KSPGetPC(ksp, &pc));
  for (const char* type : {"resolvent", "resolvent", "jacobi", "resolvent"}) {
    ok(PCSetType(pc, type));
    expect_solves(ksp);
    EXPECT_THAT(view_of(ksp), HasSubstr(std::string("type: ") + type));
  }
}

TEST(Pc, TakesThePlaceOfAProgramsShell) {
  const auto matrix = grid_matrix({.side = 20});
  for (const std::string& options : {under_cg, std::string("-ksp_type resolvent")}) {
    const auto ksp = ksp_with(matrix, options);
    PC pc = nullptr;
    ok(KSPSetType(ksp, KSPGMRES));
    ok(KSPGetPC(ksp, &pc));
    ok(PCSetType(pc, PCSHELL));
    ok(KSPSetFromOptions(ksp));

    static int calls = 0;
    const auto count = [](auto...) {
      ++calls;
      return PetscErrorCode{};
    };
    ok(PCShellSetContext(pc, &calls));
    ok(PCShellSetSetUp(pc, count));
    ok(PCShellSetApply(pc, count));
    ok(PCShellSetDestroy(pc, count));
    expect_solves(ksp);
    ok(PCSetType(pc, PCNONE));
    EXPECT_EQ(calls, 0);
  }
}

TEST(Pc, CostsNothingUnderOurOwnKsp) {
  const auto ksp = ksp_with(grid_matrix(), "-ksp_type resolvent -pc_type resolvent");
  expect_solves(ksp);
  EXPECT_THAT(view_of(ksp), HasSubstr("not applied on its own"));
}

}  // namespace
}  // namespace resolvent::testing
