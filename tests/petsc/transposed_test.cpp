// KSPSolveTranspose() and PCApplyTranspose().

#include "petsc/petsc_user.hpp"

namespace resolvent::testing {
namespace {

using ::testing::HasSubstr;

TEST(Transposed, SolvesShareOneSetUpWithPlainOnes) {
  with_each_device([](const std::string& device) {
    for (const char* options : {"-ksp_type resolvent", "-ksp_type resolvent -resolvent_pc_type gamg",
                                "-ksp_type preonly -pc_type resolvent", "-ksp_type gmres -pc_type resolvent",
                                "-ksp_type bicg -pc_type resolvent -resolvent_pc_type ilu",
                                "-ksp_type resolvent -pc_type bjacobi"}) {
#if defined(PETSC_USE_COMPLEX)
      if (std::string(options).find("bicg") != std::string::npos) continue;
#endif
      SCOPED_TRACE(options);
      const auto matrix = skewed_matrix(20);
      const auto ksp = ksp_with(matrix, options + (" -ksp_rtol 1e-11" + device));
      for (int step = 0; step < 2; ++step) {
        EXPECT_LE(error_of_solution(ksp, true), 1e-8);
        EXPECT_LE(error_of_solution(ksp), 1e-8);
        ok(MatAXPY(matrix, 1, grid_matrix({.side = 20, .wind = 5}), SAME_NONZERO_PATTERN));
      }
      EXPECT_THAT(view_of(ksp), HasSubstr("solvers built: 1\n"));
    }
  });
}

TEST(Transposed, ThePreconditionerIsThatOfThePlainOne) {
  with_each_device([](const std::string& device) {
    const auto matrix = skewed_matrix(20);
    for (const char* type : {"ilu", "gamg"}) {
      const auto ksp = ksp_with(matrix, device + " -pc_type resolvent -resolvent_pc_type " + type);
      const auto u = rough_vector(matrix), v = product(matrix, u);
      const auto of_u = rough_vector(matrix), of_v = rough_vector(matrix);
      ok(PCApply(pc_of(ksp), u, of_u));
      ok(PCApplyTranspose(pc_of(ksp), v, of_v));
      PetscScalar left = 0, right = 0;
      ok(VecTDot(of_u, v, &left));
      ok(VecTDot(u, of_v, &right));
      EXPECT_LE(PetscAbsScalar(left - right), 1e-6 * PetscAbsScalar(left)) << type;
    }
  });
}

TEST(Transposed, TheNullSpacesChangePlaces) {
  with_each_device([](const std::string& device) {
    const auto matrix = grid_matrix({.is_insulated = true, .wind = 0.25});
    const auto left = vector_of(matrix, [](PetscInt cell) { return std::pow(1.25, -(cell % 12)); });
    const Owned<MatNullSpace> of_transpose;
    ok(VecNormalize(left, nullptr));
    ok(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_FALSE, 1, left.place(), of_transpose.place()));
    ok(MatSetNullSpace(matrix, constants()));
    ok(MatSetTransposeNullSpace(matrix, of_transpose));
    const auto known = rough_vector(matrix), found = rough_vector(matrix);
    ok(MatNullSpaceRemove(of_transpose, known));
    const auto b = product(matrix, known, true);
    ok(VecShift(b, 3));
    ok(KSPSolveTranspose(ksp_with(matrix, "-ksp_type resolvent -ksp_rtol 1e-11" + device), b, found));
    EXPECT_LE(relative_error(found, known), 1e-7);
  });
}

/// Older releases have no KSPMatSolveTranspose().
template <class Ksp>
void expect_solves_transposed_columns(Ksp ksp, Mat matrix) {
  if constexpr (requires { KSPMatSolveTranspose(ksp, matrix, matrix); }) {
    const auto known = rough_columns(matrix, 3), found = products(matrix, known);
    ok(KSPMatSolveTranspose(ksp, products(matrix, known, true), found));
    EXPECT_LE(relative_error(found, known), 1e-8);
  }
}

TEST(Transposed, BlockSolvesTakeTheFormThatIsAskedFor) {
  with_each_device([](const std::string& device) {
    for (const char* options : {"-ksp_type resolvent", "-ksp_type preonly -pc_type resolvent"}) {
      const auto matrix = skewed_matrix(20);
      const auto ksp = ksp_with(matrix, options + (" -ksp_rtol 1e-11" + device));
      expect_solves_transposed_columns<KSP>(ksp, matrix);
      EXPECT_LE(error_of_solution(ksp, true), 1e-8);
      EXPECT_LE(error_of_columns(ksp, 3), 1e-8) << options;
    }
  });
}

}  // namespace
}  // namespace resolvent::testing
