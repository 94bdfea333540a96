// PETSc's own options, under -ksp_type resolvent.

#include "petsc/petsc_user.hpp"

namespace resolvent::testing {
namespace {

using ::testing::HasSubstr;

TEST(PetscsOptions, ThoseThatMeanTheSameAreHonoured) {
  const auto matrix = skewed_matrix(20);
  const auto iterations_with = [&](const std::string& options) {
    const auto ksp = ksp_with(matrix, options);
    const Outcome outcome = solve(ksp, rough_vector(matrix));
    EXPECT_GT(outcome.reason, 0);
    EXPECT_THAT(view_of(ksp), Not(HasSubstr("without effect")));
    return outcome.iterations;
  };
  for (const std::string role : {"-ksp_type resolvent ", "-pc_type resolvent "}) {
    const PetscInt with_fill = iterations_with(role + "-pc_factor_levels 2");
    EXPECT_EQ(with_fill, iterations_with(role + "-resolvent_pc_factor_levels 2"));
    EXPECT_LT(with_fill, iterations_with(role + "-resolvent_pc_type ilu"));
  }
  const std::string gmres = "-ksp_type resolvent -resolvent_ksp_type gmres -pc_type none ";
  EXPECT_EQ(iterations_with(gmres + "-ksp_gmres_restart 200"),
            iterations_with(gmres + "-resolvent_ksp_gmres_restart 200"));
  EXPECT_NE(iterations_with(gmres + "-ksp_gmres_restart 200"), iterations_with(gmres));
}

TEST(PetscsOptions, TheOthersAreReportedOnce) {
  const auto matrix = grid_matrix();
  const auto ksp =
      ksp_with(matrix, "-ksp_type resolvent -resolvent_pc_type gamg -pc_factor_levels 2 -sub_pc_type lu");
  ::testing::internal::CaptureStderr();
  for (int step = 0; step < 2; ++step) {
    ok(KSPSetFromOptions(ksp));
    expect_solves(ksp);
  }
  const std::string printed = ::testing::internal::GetCapturedStderr();
  const std::string names = "-Inner_pc_factor_levels -Inner_sub_pc_type";
  int lines = static_cast<int>(std::ranges::count(printed, '\n'));
  EXPECT_THAT(printed, AnyOf("", HasSubstr("have no effect here: " + names)));
  MPI_Allreduce(MPI_IN_PLACE, &lines, 1, MPI_INT, MPI_SUM, PETSC_COMM_WORLD);
  EXPECT_EQ(lines, 1);
  EXPECT_THAT(view_of(ksp), HasSubstr("without effect: " + names + "\n"));
}

TEST(PetscsOptions, ThoseOfPetscsPreconditionerAreLeftToIt) {
  const auto ksp = ksp_with(grid_matrix(), "-ksp_type resolvent -pc_type bjacobi -sub_pc_type lu");
  expect_solves(ksp);
  EXPECT_THAT(view_of(ksp), Not(HasSubstr("without effect")));
}

TEST(PetscsOptions, MarkersStandForTheDefaults) {
  const auto matrix = grid_matrix({.side = 20});
  const auto b = rough_vector(matrix);
  const std::string options = "-ksp_type resolvent -resolvent_pc_type jacobi ";
  const Outcome usual = solve(ksp_with(matrix, options), b);
  for (const char* markers : {"-ksp_atol -1", "-ksp_rtol -2 -ksp_atol -2 -ksp_max_it -2"}) {
    const Outcome outcome = solve(ksp_with(matrix, options + markers), b);
    EXPECT_EQ(outcome.reason, KSP_CONVERGED_RTOL) << markers;
    EXPECT_EQ(outcome.iterations, usual.iterations) << markers;
  }
  const auto unlimited = ksp_with(matrix, options);
  ok(KSPSetTolerances(unlimited, 1e-5, 0, 1e4, std::numeric_limits<PetscInt>::max()));
  EXPECT_EQ(solve(unlimited, b).iterations, usual.iterations);
}

}  // namespace
}  // namespace resolvent::testing
