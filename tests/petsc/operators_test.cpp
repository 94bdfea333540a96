// Matrices that only multiply.

#include <petscsnes.h>

#include "petsc/petsc_user.hpp"

namespace resolvent::testing {
namespace {

using ::testing::HasSubstr;

const std::string tight_solve = "-ksp_type resolvent -ksp_rtol 1e-11";

TEST(Operators, AShellIsSolvedWithOrWithoutASecondMatrix) {
  with_each_device([](const std::string& device) {
    const auto matrix = skewed_matrix(20);
    const auto shell = shell_around(matrix, true);
    for (Mat second : {Mat{shell}, Mat{matrix}}) {
      const auto ksp = ksp_with(shell, tight_solve + device, second);
      for (int step = 0; step < 2; ++step) {
        EXPECT_LE(error_of_solution(ksp), 1e-8);
        EXPECT_LE(error_of_solution(ksp, true), 1e-8);
        ok(MatShift(matrix, 1));
      }
      EXPECT_THAT(view_of(ksp), AllOf(HasSubstr("solvers built: 1\n"), HasSubstr("through MatMult()")));
    }
  });
}

/// Finite differences of the function, which gets the matrix. Both vectors must outlive them.
Owned<Mat> differences_of(Mat matrix, PetscErrorCode (*function)(void*, Vec, Vec), Vec base, Vec at_base) {
  PetscInt own = 0;
  ok(MatGetLocalSize(matrix, &own, nullptr));
  Owned<Mat> differences;
  ok(MatCreateMFFD(PETSC_COMM_WORLD, own, own, PETSC_DETERMINE, PETSC_DETERMINE, differences.place()));
  ok(MatMFFDSetFunction(differences, function, matrix));
  ok(MatMFFDSetBase(differences, base, at_base));
  return differences;
}

// An operator's own vectors lie on the host and have no block size, whatever the program's are.
TEST(Operators, GetVectorsOfTheProgramsKind) {
  const auto matrix = matrix_of({.rows = 60, .block_size = 2}, [](PetscInt row) {
    return Row{{row - 1, -1}, {row, 4}, {row + 1, -1}};
  });
  static int others = 0;
  const auto multiply = [](void* given, Vec u, Vec f) {
    PetscInt block_size = 0;
    ok(VecGetBlockSize(f, &block_size));
    others += block_size != 2 ? 1 : 0;
    return MatMult(static_cast<Mat>(given), u, f);
  };
  const auto known = rough_vector(matrix), found = rough_vector(matrix), base = rough_vector(matrix);
  const auto at_base = product(matrix, base);
  const auto differences = differences_of(matrix, multiply, base, at_base);
  ok(KSPSolve(ksp_with(differences, "-ksp_type resolvent"), product(matrix, known), found));
  EXPECT_LE(relative_error(found, known), 1e-4);
  EXPECT_EQ(others, 0);
}

TEST(Operators, TheSecondMatrixDecidesTheChoice) {
  const auto matrix = grid_matrix({.side = 150});
  const auto shell = shell_around(matrix);
  const std::string options = "-ksp_type resolvent -ksp_rtol 1e-8 -resolvent_device cpu";
  const PetscInt iterations = expect_solves(ksp_with(shell, options, matrix)).iterations;
  EXPECT_LE(iterations, 1.5 * expect_solves(ksp_with(matrix, options)).iterations + 2);
  if (rank_count() > 1)
    return;  // There the choice takes every mesh for a solid, on which Jacobi would be quick.
  EXPECT_LT(8 * iterations,
            expect_solves(ksp_with(shell, options + " -resolvent_pc_type jacobi", matrix)).iterations);
}

TEST(Operators, TheSecondMatrixNeverTakesThePlaceOfTheFirst) {
  with_each_device([](const std::string& device) {
    for (const PetscInt side : {8, 30}) {
      const auto matrix = skewed_matrix(side);
      const auto other = grid_matrix({.side = side});
      EXPECT_LE(error_of_solution(ksp_with(shell_around(matrix), tight_solve + device, other)), 1e-8);
      EXPECT_LE(error_of_solution(ksp_with(matrix, tight_solve + device, other)), 1e-8);
    }
  });
}

TEST(Operators, ASchurComplementIsSolved) {
  const auto a = grid_matrix(), d = grid_matrix({.wind = 1});
  const auto b = matrix_of({144}, [](PetscInt row) { return Row{{row, 0.1}}; });
  const Owned<Mat> schur;
  ok(MatCreateSchurComplement(a, a, b, b, d, schur.place()));
  KSP inner = nullptr;
  ok(MatSchurComplementGetKSP(schur, &inner));
  ok(KSPSetType(inner, "resolvent"));
  ok(KSPSetTolerances(inner, 1e-13, 0, 1e4, 1000));
  EXPECT_LE(error_of_solution(ksp_with(schur, tight_solve, d)), 1e-8);
}

/// A u + u³ = b, for a rough u.
struct Reaction {
  Owned<Mat> diffusion = grid_matrix({.side = 20});

  static PetscErrorCode function(SNES /*snes*/, Vec u, Vec f, void* self) {
    ok(VecPointwiseMult(f, u, u));
    ok(VecPointwiseMult(f, f, u));
    return MatMultAdd(static_cast<Reaction*>(self)->diffusion, u, f, f);
  }

  static PetscErrorCode jacobian(SNES /*snes*/, Vec u, Mat first, Mat second, void* self) {
    const auto slope = rough_vector(second);
    ok(VecPointwiseMult(slope, u, u));
    ok(VecScale(slope, 3));
    ok(MatCopy(static_cast<Reaction*>(self)->diffusion, second, SAME_NONZERO_PATTERN));
    ok(MatDiagonalSet(second, slope, ADD_VALUES));
    ok(MatAssemblyBegin(first, MAT_FINAL_ASSEMBLY));
    return MatAssemblyEnd(first, MAT_FINAL_ASSEMBLY);
  }

  double error_of_newton(const std::string& options) {
    const auto matrix = grid_matrix({.side = 20});
    const auto known = vector_of(matrix, [](PetscInt i) { return 1 + std::sin(i * i); });
    const auto b = rough_vector(matrix), u = vector_of(matrix, [](PetscInt) { return 1; });
    ok(function(nullptr, known, b, this));
    ksp_with(matrix, options + " -snes_rtol 1e-11 -snes_stol 0 -snes_error_if_not_converged");
    const Owned<SNES> snes;
    ok(SNESCreate(PETSC_COMM_WORLD, snes.place()));
    ok(SNESSetOptionsPrefix(snes, "Inner_"));
    ok(SNESSetFunction(snes, rough_vector(matrix), function, this));
    ok(SNESSetJacobian(snes, matrix, matrix, jacobian, this));
    ok(SNESSetFromOptions(snes));
    ok(SNESSolve(snes, b, u));
    return relative_error(u, known);
  }
};

TEST(Operators, NewtonsMethodRunsOnFiniteDifferencesAtAnyTolerance) {
  with_each_device([](const std::string& device) {
    for (const char* options :
         {"-snes_mf_operator", "-snes_mf_operator -ksp_rtol 1e-13", "-snes_mf -ksp_rtol 1e-9"})
      EXPECT_LE(Reaction().error_of_newton("-ksp_type resolvent " + (options + device)), 1e-8) << options;
  });
}

TEST(Operators, ATrustRegionCanWatchTheIterate) {
#if defined(PETSC_USE_COMPLEX)
  GTEST_SKIP() << "PETSc's trust region is for real numbers";
#endif
  with_each_device([](const std::string& device) {
    for (const char* options : {"", "-resolvent_pc_type jacobi"})
      EXPECT_LE(Reaction().error_of_newton("-snes_type newtontr -ksp_type resolvent " + (options + device)),
                1e-8);
  });
}

// A smooth x has so small a product that the rounding of the base hides all but a few digits of it.
TEST(Operators, FiniteDifferencesAreSolvedAsFarAsTheirRoundingAllows) {
  const auto matrix = matrix_of({1000}, [](PetscInt row) {
    return Row{{row - 1, -1}, {row, 2}, {row + 1, -1}};
  });
  const auto known = vector_of(matrix, [](PetscInt i) { return (i + 1.0) * (1000.0 - i); });
  const auto base = vector_of(matrix, [](PetscInt i) { return 1.5 + std::sin(i) / 4; });
  const auto at_base = product(matrix, base), found = rough_vector(matrix);
  const auto multiply = [](void* given, Vec u, Vec f) { return MatMult(static_cast<Mat>(given), u, f); };
  const auto differences = differences_of(matrix, multiply, base, at_base);
  const auto ksp = ksp_with(differences, "-ksp_type resolvent", matrix);
  for (int step = 0; step < 2; ++step) {
    ok(KSPSolve(ksp, product(matrix, known), found));
    EXPECT_LE(relative_error(found, known), 1e-2);
    EXPECT_THAT(view_of(ksp), HasSubstr("cannot confirm -ksp_rtol 1.0e-05"));
  }
}

TEST(Operators, NoisyProductsNeverClaimTheTolerance) {
  const auto matrix = grid_matrix();
  ok(MatShift(matrix, 1));
  static PetscScalar offset = 0;  // Its rounding is the noise.
  const auto function = [](void* given, Vec u, Vec f) {
    ok(MatMult(static_cast<Mat>(given), u, f));
    return VecShift(f, offset);
  };
  const auto known = rough_vector(matrix), base = rough_vector(matrix), b = product(matrix, known);
  for (const auto& [size, reason] :
       {std::pair(1.0, KSP_CONVERGED_ITS), std::pair(1e6, KSP_DIVERGED_BREAKDOWN)}) {
    offset = size;
    const auto at_base = rough_vector(matrix);
    ok(function(matrix, base, at_base));
    const auto differences = differences_of(matrix, function, base, at_base);
    const auto outcome_with = [&](KSP ksp) {
      Outcome outcome{.x = rough_vector(matrix)};
      ok(KSPSolve(ksp, b, outcome.x));
      ok(KSPGetConvergedReason(ksp, &outcome.reason));
      return outcome;
    };
    const auto ksp = ksp_with(differences, tight_solve + " -ksp_max_it 200", matrix);
    const Outcome outcome = outcome_with(ksp);
    EXPECT_EQ(outcome.reason, reason);
    EXPECT_LE(relative_error(outcome.x, known), reason > 0 ? 1e-5 : 0.5);
    EXPECT_THAT(view_of(ksp),
                AllOf(HasSubstr("cannot confirm -ksp_rtol 1.0e-11"), Not(HasSubstr("x passed"))));
    // A shell gets no allowance for the same products.
    const auto shell = shell_around(differences);
    EXPECT_LT(outcome_with(ksp_with(shell, tight_solve + " -ksp_max_it 200", matrix)).reason, 0);
  }
}

TEST(Operators, FiniteDifferencesMayHaveANullSpace) {
  const auto matrix = grid_matrix({.side = 20, .is_insulated = true});
  const auto known = rough_vector(matrix), base = vector_of(matrix, [](PetscInt i) { return std::cos(i); });
  const auto at_base = product(matrix, base);
  const auto multiply = [](void* given, Vec u, Vec f) { return MatMult(static_cast<Mat>(given), u, f); };
  const auto differences = differences_of(matrix, multiply, base, at_base);
  ok(MatSetNullSpace(differences, constants()));
  ok(MatNullSpaceRemove(constants(), known));
  const auto found = rough_vector(matrix);
  ok(KSPSolve(ksp_with(differences, tight_solve + " -ksp_error_if_not_converged", matrix),
              product(matrix, known), found));
  EXPECT_LE(relative_error(found, known), 1e-4);
}

}  // namespace
}  // namespace resolvent::testing
