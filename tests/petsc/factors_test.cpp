// -pc_factor_mat_solver_type resolvent

#include <numbers>

#include "petsc/petsc_user.hpp"

namespace resolvent::testing {
namespace {

using ::testing::HasSubstr;

const std::string our_factors = " -pc_factor_mat_solver_type resolvent";

/// After the symbolic step.
Owned<Mat> analysed(Mat matrix, MatFactorType kind, const std::string& options = "") {
  ksp_with(matrix, "-pc_type none" + options);
  Owned<Mat> factors;
  MatFactorInfo info;
  ok(MatFactorInfoInitialize(&info));
  ok(MatGetFactor(matrix, "resolvent", kind, factors.place()));
  ok(MatSetOptionsPrefix(factors, "Inner_"));
  ok(kind == MAT_FACTOR_LU ? MatLUFactorSymbolic(factors, matrix, nullptr, nullptr, &info)
                           : MatCholeskyFactorSymbolic(factors, matrix, nullptr, &info));
  return factors;
}

void expect_inverts(Mat factors, Mat matrix) {
  for (const bool transposed : {false, true}) {
    const auto known = rough_vector(matrix), found = product(matrix, known);
    ok((transposed ? MatSolveTranspose : MatSolve)(factors, product(matrix, known, transposed), found));
    EXPECT_LE(relative_error(found, known), 1e-11) << transposed;
    const auto all_known = rough_columns(matrix, 35), all_found = products(matrix, all_known);
    ok((transposed ? MatMatSolveTranspose : MatMatSolve)(factors, products(matrix, all_known, transposed),
                                                         all_found));
    EXPECT_LE(relative_error(all_found, all_known), 1e-11) << transposed;
  }
}

double entries_of(Mat factors) {
  MatInfo info;
  ok(MatGetInfo(factors, MAT_GLOBAL_SUM, &info));
  return info.nz_used;
}

TEST(Factors, HaveASymbolicStepAndAnyNumberOfNumericOnes) {
  with_each_device([](const std::string& device) {
    const auto matrix = skewed_matrix();
    const auto factors = analysed(matrix, MAT_FACTOR_LU, device);
    ok(MatLUFactorNumeric(factors, matrix, nullptr));
    expect_inverts(factors, matrix);
    ok(MatShift(matrix, 2));
    expect_inverts(factors, skewed_matrix());
    ok(MatLUFactorNumeric(factors, matrix, nullptr));
    expect_inverts(factors, matrix);
    ok(MatLUFactorNumeric(factors, grid_matrix({.wind = 7}), nullptr));
    expect_inverts(factors, grid_matrix({.wind = 7}));
    MatSolverType type = nullptr;
    ok(MatFactorGetSolverType(factors, &type));
    EXPECT_STREQ(type, "resolvent");
  });
}

TEST(Factors, MayBeAnalysedBeforeTheValuesAreKnown) {
  with_each_device([](const std::string& device) {
    const auto zeros = skewed_matrix();
    ok(MatZeroEntries(zeros));
    const auto factors = analysed(zeros, MAT_FACTOR_LU, device);
    ok(MatLUFactorNumeric(factors, skewed_matrix(), nullptr));
    expect_inverts(factors, skewed_matrix());
  });
}

TEST(Factors, PivotWhereTheDiagonalIsZero) {
  with_each_device([](const std::string& device) {
    const auto matrix = matrix_of({60}, [](PetscInt row) { return Row{{59 - row, 3}, {(row + 7) % 60, 1}}; });
    EXPECT_LE(error_of_solution(ksp_with(matrix, "-ksp_type preonly -pc_type lu" + (our_factors + device))),
              1e-12);
  });
}

TEST(Factors, CountTheEigenvaluesBelowAShift) {
  with_each_device([](const std::string& device) {
    for (const char* type : {"same", MATSBAIJ}) {
      const auto assembled = grid_matrix();
      ok(MatSetOption(assembled, MAT_SYMMETRIC, PETSC_TRUE));
      const auto matrix = converted(assembled, type);
      const auto factors = analysed(matrix, MAT_FACTOR_CHOLESKY, device);
      for (const double shift : {0.0, 1.3, 4.1}) {
        const auto eigenvalue = [](int k) { return 2 - 2 * std::cos((k + 1) * std::numbers::pi / 13); };
        PetscInt below = 0;
        for (int k = 0; k < 144; ++k) below += eigenvalue(k / 12) + eigenvalue(k % 12) < shift ? 1 : 0;
        ok(MatShift(matrix, -shift));
        ok(MatCholeskyFactorNumeric(factors, matrix, nullptr));
        PetscInt negative = -1, zero = -1, positive = -1;
        ok(MatGetInertia(factors, &negative, &zero, &positive));
        EXPECT_EQ(std::tuple(negative, zero, positive), std::tuple(below, 0, 144 - below)) << type;
        if (shift == 1.3) expect_inverts(factors, matrix);
        ok(MatShift(matrix, shift));
      }
    }
  });
}

TEST(Factors, IncompleteOnesArePetscsOnEachRanksBlock) {
  with_each_device([](const std::string& device) {
    for (const std::string type : {"ilu", "icc"}) {
      for (const std::string levels : {"0", "2"}) {
        const auto matrix = type == "ilu" ? skewed_matrix() : grid_matrix();
        const auto r = rough_vector(matrix), petscs = rough_vector(matrix), ours = rough_vector(matrix);
        const auto reference = ksp_with(
            matrix, line_of({"-pc_type bjacobi -sub_pc_type", type, "-sub_pc_factor_levels", levels}));
        ok(KSPSetUp(reference));
        ok(PCApply(pc_of(reference), r, petscs));
        const auto ksp = ksp_with(matrix, line_of({"-pc_factor_mat_ordering_type natural -pc_type", type,
                                                   "-pc_factor_levels", levels, our_factors, device}));
        ok(PCApply(pc_of(ksp), r, ours));
        EXPECT_LE(relative_error(ours, petscs), 1e-12) << type << levels;
      }
    }
  });
}

TEST(Factors, TakeADropTolerance) {
  const auto iterations_with = [](PetscReal tolerance) {
    const auto ksp =
        ksp_with(skewed_matrix(30), "-ksp_type fgmres -ksp_rtol 1e-9 -pc_type ilu" + our_factors);
    ok(PCFactorSetDropTolerance(pc_of(ksp), tolerance, 0, 100));
    return expect_solves(ksp).iterations;
  };
  EXPECT_LT(iterations_with(1e-5), iterations_with(1e-1));
}

TEST(Factors, TakeTheOrderingThatIsNamed) {
  const auto entries_with = [](const std::string& ordering) {
    const auto ksp = ksp_with(grid_matrix({.side = 30}),
                              "-ksp_type preonly -pc_type cholesky " + (ordering + our_factors));
    EXPECT_LE(error_of_solution(ksp), 1e-11);
    Mat factors = nullptr;
    ok(PCFactorGetMatrix(pc_of(ksp), &factors));
    return entries_of(factors);
  };
  const double band = 30.0 * 900 - 30 * 30;
  EXPECT_GE(entries_with("-pc_factor_mat_ordering_type natural"), band);
  EXPECT_LT(entries_with(""), 0.75 * band);
}

TEST(Factors, ALostPivotIsAReasonOnAllRanksUntilTheValuesChange) {
  with_each_device([](const std::string& device) {
    for (const std::string type : {"lu", "cholesky", "ilu"}) {
      SCOPED_TRACE(type);
      const auto matrix = matrix_of({10}, [](PetscInt row) { return Row{{row, row == 7 ? 0 : 2}}; });
      const auto ksp = ksp_with(matrix, line_of({"-ksp_type preonly -pc_factor_shift_type none -pc_type",
                                                 type, our_factors, device}));
      EXPECT_EQ(solve(ksp, rough_vector(matrix)).reason, KSP_DIVERGED_PC_FAILED);
      Mat factors = nullptr;
      PetscReal pivot = 1;
      PetscInt row = 0;
      ok(PCFactorGetMatrix(pc_of(ksp), &factors));
      ok(MatFactorGetErrorZeroPivot(factors, &pivot, &row));
      EXPECT_EQ(row, 7);
      ok(MatShift(matrix, 1));
      ok(MatFactorClearError(factors));
      ok(KSPSetOperators(ksp, matrix, matrix));
      EXPECT_LE(error_of_solution(ksp), 1e-6);
    }
  });
}

TEST(Factors, AShiftLetsThemPreconditionASingularMatrix) {
  const auto matrix = grid_matrix({.is_insulated = true});
  ok(MatSetNullSpace(matrix, constants()));
  const auto ksp = ksp_with(
      matrix, "-ksp_type fgmres -ksp_rtol 1e-9 -pc_type lu -pc_factor_shift_type nonzero" + our_factors);
  EXPECT_LE(expect_solves(ksp).iterations, 3);
}

TEST(Factors, ServeInsideOtherPreconditionersAndUnderOurOwnMethod) {
  const auto matrix = skewed_matrix(20);
  const std::string blocks = "-ksp_type fgmres -pc_type asm -sub_pc_type lu";
  EXPECT_EQ(expect_solves(ksp_with(matrix, blocks + " -sub_pc_factor_mat_solver_type resolvent")).iterations,
            expect_solves(ksp_with(matrix, blocks)).iterations);
  EXPECT_EQ(expect_solves(ksp_with(matrix, "-ksp_type resolvent -pc_type lu" + our_factors)).iterations, 1);
}

TEST(Factors, DoNotDisplacePetscsDefaults) {
  for (const char* options : {"", "-pc_type lu"}) {
    if (rank_count() > 1 && *options != '\0') continue;  // PETSc may have no other package for that.
    const auto ksp = ksp_with(grid_matrix(), options);
    EXPECT_LE(error_of_solution(ksp), 1e-2);
    EXPECT_THAT(view_of(ksp), Not(HasSubstr("resolvent")));
  }
}

TEST(Factors, RefuseWhatTheyCannotDo) {
  const auto matrix = skewed_matrix();
  const auto error_of_set_up = [&](const std::string& options) {
    const auto ksp = ksp_with(matrix, options + our_factors);
    return error_of([&] { return KSPSetUp(ksp); });
  };
  EXPECT_THAT(error_of_set_up("-pc_type cholesky"), is_error(PETSC_ERR_ARG_WRONG, "symmetric"));
  EXPECT_THAT(error_of_set_up("-pc_type lu -resolvent_pc_type gamg"),
              is_error(PETSC_ERR_ARG_WRONG, "does not go with"));
  const auto factors = analysed(matrix, MAT_FACTOR_LU);
  EXPECT_THAT(error_of([&] { return MatSolve(factors, rough_vector(matrix), rough_vector(matrix)); }),
              is_error(PETSC_ERR_ARG_WRONG, "must come before a solve"));
  ok(MatLUFactorNumeric(factors, matrix, nullptr));
  PetscInt negative = 0;
  EXPECT_THAT(error_of([&] { return MatGetInertia(factors, &negative, nullptr, nullptr); }),
              is_error(PETSC_ERR_SUP, "needs Cholesky"));
}

}  // namespace
}  // namespace resolvent::testing
