// -ksp_type resolvent: answers, reasons and preconditioners.

#include "petsc/petsc_user.hpp"

namespace resolvent::testing {
namespace {

using ::testing::HasSubstr;

TEST(Ksp, GivesPetscsAnswerAndTheTrueResidual) {
  with_each_device([](const std::string& device) {
    for (const double wind : {0, 2}) {
      const auto matrix = grid_matrix({.side = 40, .wind = wind});
      const Outcome petscs = expect_solves(ksp_with(matrix, "-ksp_rtol 1e-10 -ksp_pc_side right"));
      const Outcome ours = expect_solves(ksp_with(matrix, "-ksp_rtol 1e-10 -ksp_type resolvent" + device));
      EXPECT_LE(distance(ours.x, petscs.x), 1e-7 * norm(petscs.x));
      EXPECT_NEAR(ours.reported_norm, ours.residual_norm, 1e-3 * ours.residual_norm + 1e-12);
    }
  });
}

TEST(Ksp, TakesTheIterationsOfPetscsOwnMethod) {
  with_each_device([](const std::string& device) {
    const auto matrix = grid_matrix({.side = 20});
    const Outcome petscs =
        expect_solves(ksp_with(matrix, "-ksp_type cg -pc_type jacobi -ksp_norm_type unpreconditioned"));
    const auto ksp =
        ksp_with(matrix, "-ksp_type resolvent -resolvent_ksp_type cg -resolvent_pc_type jacobi" + device);
    EXPECT_EQ(expect_solves(ksp).iterations, petscs.iterations);
    EXPECT_THAT(view_of(ksp), AllOf(HasSubstr("type: resolvent"), HasSubstr("method: cg\n"),
                                    HasSubstr("preconditioner: jacobi\n")));
  });
}

TEST(Ksp, UsesPetscsMatrixInPlaceOnTheSameDevice) {
  with_each_device([](const std::string& device) {
    const auto ksp = ksp_with(grid_matrix(), "-ksp_type resolvent" + device);
    expect_solves(ksp);
    const bool is_same = device.ends_with(petsc_is_on_gpu() ? "gpu" : "cpu");
    EXPECT_THAT(view_of(ksp), HasSubstr(is_same ? "matrix: used in place" : "matrix: copied"));
  });
}

TEST(Ksp, IsSetUpByKspSetUp) {
  with_each_device([](const std::string& device) {
    const auto matrix = grid_matrix({.side = 30});
    const auto ksp = ksp_with(matrix, "-ksp_type resolvent -resolvent_pc_type gamg" + device);
    ok(KSPSetUp(ksp));
    EXPECT_THAT(view_of(ksp), HasSubstr("built for the latest values"));
    ok(MatShift(matrix, 1));
    ok(KSPSetOperators(ksp, matrix, matrix));
    ok(KSPSetUp(ksp));
    EXPECT_THAT(view_of(ksp), HasSubstr("refreshed for the latest values"));
    expect_solves(ksp);
    EXPECT_THAT(view_of(ksp), HasSubstr("solvers built: 1\n"));
  });
}

TEST(Ksp, GoesToPetscsGpuByItself) {
  if (!petsc_is_on_gpu()) GTEST_SKIP() << "PETSc's data is on the host";
  const auto ksp = ksp_with(grid_matrix(), "-ksp_type resolvent");
  expect_solves(ksp);
  EXPECT_THAT(view_of(ksp), HasSubstr("device: gpu"));
}

TEST(Ksp, ARankMayHaveNoRows) {
  int rank = 0;
  MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
  with_each_device([&](const std::string& device) {
    const auto matrix = grid_matrix({.side = 30, .local_rows = rank == rank_count() - 1 ? 900 : 0});
    const auto ksp = ksp_with(matrix, "-ksp_type resolvent -resolvent_pc_type gamg" + device);
    expect_solves(ksp);
    ok(MatScale(matrix, 3));
    expect_solves(ksp);
  });
}

TEST(Ksp, GivesEachReason) {
  const auto reason = [](Mat matrix, const std::string& options, double scale = 1) {
    const auto b = vector_of(matrix, [&](PetscInt i) { return scale * std::sin(i * i); });
    return solve(ksp_with(matrix, "-ksp_type resolvent " + options), b).reason;
  };
  const auto matrix = grid_matrix();
  EXPECT_EQ(reason(matrix, "-ksp_atol 1e-2 -resolvent_pc_type jacobi"), KSP_CONVERGED_ATOL);
  EXPECT_EQ(reason(matrix, "", 0), KSP_CONVERGED_ATOL);
  EXPECT_EQ(reason(matrix, "-ksp_max_it 3 -pc_type none"), KSP_DIVERGED_ITS);
  EXPECT_EQ(reason(matrix, "-ksp_max_it 3 -pc_type none -ksp_norm_type none"), KSP_CONVERGED_ITS);
  EXPECT_EQ(
      reason(matrix, "-ksp_rtol 1e-30 -ksp_norm_type unpreconditioned -resolvent_ksp_type cg -pc_type none"),
      KSP_DIVERGED_BREAKDOWN);
  EXPECT_EQ(reason(matrix, "", std::nan("")), KSP_DIVERGED_NANORINF);
  ok(MatShift(matrix, -3));
  EXPECT_EQ(reason(matrix, "-resolvent_ksp_type cg -pc_type none"), KSP_DIVERGED_INDEFINITE_MAT);
  ok(MatShift(matrix, -1));
  EXPECT_EQ(reason(matrix, "-resolvent_pc_type pbjacobi -resolvent_mat_block_size 1"),
            KSP_DIVERGED_PC_FAILED);
}

TEST(Ksp, ANanInTheMatrixIsAReasonInEveryRoleUntilItIsGone) {
  with_each_device([](const std::string& device) {
    for (const char* role : {"-ksp_type resolvent", "-ksp_type resolvent -resolvent_pc_type gamg",
                             "-ksp_type gmres -pc_type resolvent",
                             "-ksp_type preonly -pc_type lu -pc_factor_mat_solver_type resolvent"}) {
      SCOPED_TRACE(role);
      const auto matrix = grid_matrix();
      const auto ksp = ksp_with(matrix, role + (" -ksp_rtol 1e-10" + device));
      ok(MatShift(matrix, std::nan("")));
      EXPECT_LT(solve(ksp, rough_vector(matrix)).reason, 0);
      const auto mended = grid_matrix();
      ok(KSPSetOperators(ksp, mended, mended));
      EXPECT_LE(error_of_solution(ksp), 1e-7);
    }
  });
}

TEST(Ksp, AllRanksLearnThatPetscsPreconditionerFailedOnOne) {
  const auto matrix = matrix_of({10}, [](PetscInt row) { return Row{{row, row == 7 ? 0 : 2}}; });
  const auto ksp =
      ksp_with(matrix, "-ksp_type resolvent -pc_type bjacobi -sub_pc_factor_mat_solver_type petsc");
  EXPECT_EQ(solve(ksp, rough_vector(matrix)).reason, KSP_DIVERGED_PC_FAILED);
}

TEST(Ksp, StartsFromTheGuessOnlyOnRequest) {
  with_each_device([](const std::string& device) {
    const auto matrix = grid_matrix();
    const auto x = rough_vector(matrix);
    const auto ksp = ksp_with(matrix, "-ksp_type resolvent" + device);
    EXPECT_GT(solve(ksp, product(matrix, x), x).iterations, 0);
    ok(KSPSetInitialGuessNonzero(ksp, PETSC_TRUE));
    const Outcome guessed = solve(ksp, product(matrix, x), x);
    EXPECT_EQ(guessed.iterations, 0);
    EXPECT_EQ(distance(guessed.x, x), 0);
    EXPECT_THAT(view_of(ksp), HasSubstr("solvers built: 1\n"));
  });
}

TEST(Ksp, SolvesInPlaceAndBuildsTheResidualAfterwards) {
  const auto matrix = grid_matrix();
  const auto ksp = ksp_with(matrix, "-ksp_type resolvent -pc_type jacobi -ksp_rtol 1e-9");
  const auto b = rough_vector(matrix);
  const Outcome outcome = solve(ksp, b);
  const Owned<Vec> residual;
  ok(KSPBuildResidual(ksp, nullptr, nullptr, residual.place()));
  EXPECT_NEAR(norm(residual), outcome.residual_norm, 1e-14);
  ok(KSPSolve(ksp, b, b));
  EXPECT_EQ(distance(b, outcome.x), 0);
}

TEST(Ksp, FitsATallSystem) {
  with_each_device([](const std::string& device) {
    const auto matrix = matrix_of({60, 30}, [](PetscInt row) {
      return Row{{row / 2, 2 + row % 3}, {row / 2 + 1, 1}};
    });
    const auto b = product(matrix, rough_vector(matrix));
    ok(VecShift(b, 1));
    const Outcome outcome = solve(ksp_with(matrix, "-ksp_type resolvent -ksp_rtol 1e-10" + device), b);
    EXPECT_THAT(KSPConvergedReasons[outcome.reason], HasSubstr("CONVERGED_RTOL_NORMAL"));
    ok(VecAXPY(b, -1, product(matrix, outcome.x)));
    ok(MatMultHermitianTranspose(matrix, b, outcome.x));
    EXPECT_LE(norm(outcome.x), 1e-7);
  });
}

TEST(Ksp, UsesAPetscPreconditionerThatIsNamed) {
  with_each_device([](const std::string& device) {
    const auto matrix = grid_matrix({.side = 20, .wind = 1});
    const Outcome petscs = expect_solves(ksp_with(matrix, "-ksp_type fgmres -pc_type bjacobi"));
    const auto ksp = ksp_with(matrix, "-ksp_type resolvent -pc_type bjacobi" + device);
    EXPECT_EQ(expect_solves(ksp).iterations, petscs.iterations);
    EXPECT_THAT(view_of(ksp), HasSubstr("preconditioner: shell"));
  });
}

TEST(Ksp, BuildsANamedPreconditionerFromTheSecondMatrix) {
  with_each_device([](const std::string& device) {
    const auto matrix = grid_matrix({.wind = 1});
    const auto other = grid_matrix({.wind = 1});
    const auto ksp = ksp_with(matrix, "-ksp_type resolvent -resolvent_pc_type gamg" + device, other);
    const PetscInt with_the_same = expect_solves(ksp).iterations;
    ok(MatShift(other, 100));
    ok(KSPSetReusePreconditioner(ksp, PETSC_TRUE));
    EXPECT_EQ(expect_solves(ksp).iterations, with_the_same);
    ok(KSPSetReusePreconditioner(ksp, PETSC_FALSE));
    EXPECT_GT(expect_solves(ksp).iterations, 2 * with_the_same);
  });
}

TEST(Ksp, PassesOnTheBlockSize) {
  // The blocks are triangular, so the pattern does not show them.
  const auto matrix = matrix_of({.rows = 36, .block_size = 3}, [](PetscInt row) {
    return row % 3 == 0 ? Row{{row, 2 + row}} : Row{{row - 1, 3}, {row, 1}};
  });
  with_each_device([&](const std::string& device) {
    EXPECT_EQ(expect_solves(ksp_with(matrix, "-ksp_type resolvent -resolvent_pc_type pbjacobi" + device))
                  .iterations,
              1);
    expect_solves(ksp_with(matrix, "-ksp_type resolvent" + device));
  });
}

TEST(Ksp, WithNoTestRunsAllTheIterations) {
  with_each_device([](const std::string& device) {
    const auto matrix = grid_matrix({.side = 20});
    const auto b = rough_vector(matrix);
    for (const std::string test : {"-ksp_convergence_test skip", "-ksp_norm_type none"}) {
      const std::string limits = " -ksp_rtol 0.1 -ksp_atol 1 -ksp_max_it 30 " + test;
      const Outcome petscs = solve(ksp_with(matrix, "-ksp_type cg -pc_type jacobi" + limits), b);
      const Outcome ours =
          solve(ksp_with(matrix, "-ksp_type resolvent -resolvent_ksp_type cg -resolvent_pc_type jacobi" +
                                     (limits + device)),
                b);
      EXPECT_EQ(ours.reason, KSP_CONVERGED_ITS);
      EXPECT_EQ(ours.iterations, 30);
      EXPECT_LE(distance(ours.x, petscs.x), 1e-10);

      const Outcome chosen = solve(ksp_with(matrix, "-ksp_type resolvent" + (limits + device)), b);
      EXPECT_EQ(chosen.reason, KSP_CONVERGED_ITS);
      EXPECT_TRUE(chosen.iterations == 30 || chosen.residual_norm < 1e-12) << chosen.iterations;
    }
  });
}

TEST(Ksp, WithNoTestEndsWellWhereNothingIsLeftToGain) {
  const auto matrix = grid_matrix({.side = 20});
  for (const std::string named :
       {"", "-resolvent_pc_type lu", "-resolvent_ksp_type cg -resolvent_pc_type gamg"}) {
    const Outcome outcome =
        solve(ksp_with(matrix, "-ksp_type resolvent -ksp_norm_type none " + named), rough_vector(matrix));
    EXPECT_EQ(outcome.reason, KSP_CONVERGED_ITS) << named;
    EXPECT_LE(outcome.residual_norm, 1e-12) << named;
  }
}

TEST(Ksp, ALimitThatCountsAsASuccessLeavesTheToleranceInForce) {
  const auto matrix = grid_matrix({.side = 20});
  const std::string options = "-ksp_type resolvent -pc_type none -ksp_converged_maxits -ksp_max_it ";
  EXPECT_EQ(solve(ksp_with(matrix, options + "3"), rough_vector(matrix)).reason, KSP_CONVERGED_ITS);
  EXPECT_LT(expect_solves(ksp_with(matrix, options + "500")).iterations, 100);
}

}  // namespace
}  // namespace resolvent::testing
