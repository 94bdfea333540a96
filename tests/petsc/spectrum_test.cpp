// KSPComputeExtremeSingularValues() and KSPComputeEigenvalues().

#include <numbers>

#include "petsc/petsc_user.hpp"

namespace resolvent::testing {
namespace {

/// The least and the largest, after a solve.
std::pair<PetscReal, PetscReal> singular_values_with(Mat matrix, const std::string& options) {
  const auto ksp = ksp_with(matrix, options + " -ksp_rtol 1e-11");
  ok(KSPSetComputeSingularValues(ksp, PETSC_TRUE));
  EXPECT_GT(solve(ksp, rough_vector(matrix)).reason, 0);
  std::pair<PetscReal, PetscReal> extremes;
  ok(KSPComputeExtremeSingularValues(ksp, &extremes.second, &extremes.first));
  return extremes;
}

// Jacobi scales the Laplacian's eigenvalues to 1 ± this, at the ends.
const double jacobis_radius = std::cos(std::numbers::pi / 13);

TEST(Spectrum, IsThatOfThePreconditionedMatrix) {
  with_each_device([](const std::string& device) {
    for (const char* named : {"-resolvent_pc_type jacobi",
                              "-resolvent_pc_type jacobi -resolvent_ksp_type gmres", "-pc_type jacobi"}) {
      const auto [least, largest] =
          singular_values_with(grid_matrix(), "-ksp_type resolvent " + (named + device));
      EXPECT_NEAR(least, 1 - jacobis_radius, 1e-5) << named;
      EXPECT_NEAR(largest, 1 + jacobis_radius, 1e-5) << named;
    }
  });
}

TEST(Spectrum, IsThatOfThePreconditionerThatWasChosen) {
  EXPECT_EQ(singular_values_with(grid_matrix({.side = 8}), "-ksp_type resolvent"), std::pair(1.0, 1.0));
  // The diagonal is so strong that Jacobi is chosen. It divides the couplings, which add up to 4, by 104.
  const auto matrix = grid_matrix({.side = 40});
  ok(MatShift(matrix, 100));
  const auto [least, largest] = singular_values_with(matrix, "-ksp_type resolvent -resolvent_ksp_type cg");
  EXPECT_NEAR(least, 1 - 4.0 / 104, 5e-3);
  EXPECT_NEAR(largest, 1 + 4.0 / 104, 5e-3);
}

TEST(Spectrum, CanBeWatchedAndListed) {
  const auto matrix = grid_matrix();
  const auto ksp = ksp_with(matrix, "-ksp_type resolvent -resolvent_pc_type jacobi -ksp_rtol 1e-9");
  PetscReal largest = 0;
  const auto watch = [](KSP watched, PetscInt, PetscReal, void* kept) {
    PetscReal least = 0;
    return KSPComputeExtremeSingularValues(watched, static_cast<PetscReal*>(kept), &least);
  };
  ok(KSPSetComputeEigenvalues(ksp, PETSC_TRUE));
  ok(KSPMonitorSet(ksp, watch, &largest, nullptr));
  expect_solves(ksp);
  EXPECT_NEAR(largest, 1 + jacobis_radius, 1e-5);

  std::vector<PetscReal> real(200), imaginary(200);
  PetscInt count = 0;
  ok(KSPComputeEigenvalues(ksp, 200, real.data(), imaginary.data(), &count));
  real.resize(count);
  EXPECT_NEAR(std::ranges::max(real), 1 + jacobis_radius, 1e-5);
}

// The first matrix's arrays, which were used in place, are freed.
TEST(Spectrum, FollowsANewMatrixWithoutASolve) {
  const auto ksp =
      ksp_with(grid_matrix(), "-ksp_type resolvent -resolvent_ksp_type cg -resolvent_pc_type sor");
  ok(KSPSetComputeSingularValues(ksp, PETSC_TRUE));
  expect_solves(ksp);
  PetscReal largest = 0, least = 0, new_largest = 0, new_least = 0;
  ok(KSPComputeExtremeSingularValues(ksp, &largest, &least));
  const auto scaled = grid_matrix();
  ok(MatScale(scaled, 100));
  ok(KSPSetOperators(ksp, scaled, scaled));
  ok(KSPSetUp(ksp));
  ok(KSPComputeExtremeSingularValues(ksp, &new_largest, &new_least));
  EXPECT_NEAR(new_largest, largest, 1e-8);
  EXPECT_NEAR(new_least, least, 1e-8);
}

}  // namespace
}  // namespace resolvent::testing
