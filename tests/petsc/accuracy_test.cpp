// A success is a right x, even where a few rows are far larger than the others.

#include "petsc/petsc_user.hpp"

namespace resolvent::testing {
namespace {

/// A rod whose ends a penalty holds at 1, so that x is 1 throughout.
struct HeldRod {
  static constexpr PetscInt nodes = 300;
  static bool is_end(PetscInt node) { return node == 0 || node == nodes - 1; }

  Owned<Mat> matrix = matrix_of({nodes}, [](PetscInt row) {
    return Row{{row - 1, -1}, {row, is_end(row) ? 1e30 : 2}, {row + 1, -1}};
  });
  Owned<Vec> b = vector_of(matrix, [](PetscInt row) { return is_end(row) ? 1e30 : 0; });
  /// Its relative residual is 1e-30.
  Owned<Vec> right_at_the_ends = vector_of(matrix, [](PetscInt row) { return is_end(row) ? 1 : 0; });

  /// max |x − 1| after a solve, which must succeed.
  double error_of_solve(KSP ksp) const {
    const Outcome outcome = solve(ksp, b, right_at_the_ends);
    EXPECT_GT(outcome.reason, 0) << view_of(ksp);
    PetscReal error = 0;
    ok(VecShift(outcome.x, -1));
    ok(VecNorm(outcome.x, NORM_INFINITY, &error));
    return error;
  }
};

const std::string our_jacobi_cg = "-ksp_type resolvent -resolvent_ksp_type cg -resolvent_pc_type jacobi ";

TEST(Accuracy, PenaltyRowsHideNoError) {
  with_each_device([](const std::string& device) {
    const HeldRod rod;
    for (const std::string& options :
         {our_jacobi_cg, our_jacobi_cg + "-ksp_initial_guess_nonzero",
          our_jacobi_cg + "-ksp_converged_use_initial_residual_norm",
          our_jacobi_cg + "-ksp_converged_use_initial_residual_norm -ksp_initial_guess_nonzero",
          std::string("-ksp_type resolvent"), std::string("-ksp_type resolvent -ksp_initial_guess_nonzero"),
          std::string("-ksp_type resolvent -pc_type jacobi"),
          std::string("-ksp_type preonly -pc_type resolvent")}) {
      SCOPED_TRACE(options);
      EXPECT_LE(rod.error_of_solve(ksp_with(rod.matrix, "-ksp_rtol 1e-8 " + (options + device))), 1e-4);
    }
  });
}

TEST(Accuracy, NorDoTheyWithPetscsToleranceOrOneThatChanges) {
  const HeldRod rod;
  const auto ksp = ksp_with(rod.matrix, our_jacobi_cg);
  EXPECT_LE(rod.error_of_solve(ksp), 1e-1);
  ok(KSPSetTolerances(ksp, 1e-9, 0, 1e4, 1000));
  EXPECT_LE(rod.error_of_solve(ksp), 1e-4);
}

TEST(Accuracy, NorDoTheyFromAProgramsTestOfTheResidual) {
  const HeldRod rod;
  const auto test = [](KSP, PetscInt, PetscReal residual_norm, KSPConvergedReason* reason, void*) {
    *reason = residual_norm < 1e22 ? KSP_CONVERGED_ATOL : KSP_CONVERGED_ITERATING;
    return PetscErrorCode{};
  };
  for (const char* guess : {"", "-ksp_initial_guess_nonzero"}) {
    const auto ksp = ksp_with(rod.matrix, our_jacobi_cg + "-ksp_rtol 1e-8 " + guess);
    ok(KSPSetConvergenceTest(ksp, test, nullptr, nullptr));
    EXPECT_LE(rod.error_of_solve(ksp), 1e-4) << guess;
    ok(KSPSetTolerances(ksp, 1e-8, 0, 1e4, 10));
    EXPECT_EQ(solve(ksp, rod.b, rod.right_at_the_ends).reason, KSP_DIVERGED_ITS) << guess;
  }
}

TEST(Accuracy, ThePlainTestIsThereOnRequest) {
  const HeldRod rod;
  const auto by_option = ksp_with(rod.matrix, our_jacobi_cg + "-ksp_norm_type unpreconditioned");
  EXPECT_NEAR(rod.error_of_solve(by_option), 1, 1e-12);
  EXPECT_THAT(view_of(by_option), ::testing::HasSubstr("test: the residual alone\n"));

  const auto by_call = ksp_with(rod.matrix, our_jacobi_cg + "-ksp_rtol 1e-8");
  EXPECT_LE(rod.error_of_solve(by_call), 1e-4);
  ok(KSPSetNormType(by_call, KSP_NORM_UNPRECONDITIONED));
  EXPECT_NEAR(rod.error_of_solve(by_call), 1, 1e-12);
}

TEST(Accuracy, TheViewHasAnEstimateThatCoversTheError) {
  const HeldRod rod;
  for (const char* options : {"-ksp_type resolvent -ksp_rtol 1e-8", "-ksp_type preonly -pc_type resolvent"}) {
    const auto ksp = ksp_with(rod.matrix, options);
    const double error = rod.error_of_solve(ksp);
    const std::string view = view_of(ksp);
    const std::string label = "estimated error: ";
    ASSERT_THAT(view, ::testing::ContainsRegex(label + "[0-9]"));
    const double estimate = std::stod(view.substr(view.find(label) + label.size()));
    EXPECT_LE(estimate, 1e-4);
    EXPECT_LE(error, std::max(estimate, 1e-12));
  }
}

TEST(Accuracy, AnXThatRoundingCannotImproveIsASuccess) {
  const auto matrix = grid_matrix();
  const auto x = rough_vector(matrix);
  for (const char* test : {"", "-ksp_converged_use_initial_residual_norm"}) {
    const Outcome outcome =
        solve(ksp_with(matrix, our_jacobi_cg + "-ksp_rtol 1e-30 " + test), product(matrix, x));
    EXPECT_EQ(outcome.reason, KSP_CONVERGED_RTOL) << test;
    EXPECT_LE(distance(outcome.x, x), 1e-12) << test;
  }
}

}  // namespace
}  // namespace resolvent::testing
