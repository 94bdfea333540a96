#include "petsc/petsc_user.hpp"

namespace resolvent::testing {
namespace {

Owned<MatNullSpace> span_of(const Owned<Vec>& vector) {
  Owned<MatNullSpace> space;
  ok(VecNormalize(vector, nullptr));
  ok(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_FALSE, 1, vector.place(), space.place()));
  return space;
}

/// Solves with b = A x + inconsistency, for an x of mean zero, which must come back.
void expect_recovers(KSP ksp, Mat matrix, Vec inconsistency = nullptr) {
  const auto x = rough_vector(matrix);
  ok(MatNullSpaceRemove(constants(), x));
  const auto b = product(matrix, x);
  if (inconsistency != nullptr) ok(VecAXPY(b, 1, inconsistency));
  const Outcome outcome = solve(ksp, b);
  EXPECT_EQ(outcome.reason, KSP_CONVERGED_RTOL);
  EXPECT_LE(distance(outcome.x, x), 1e-6);
}

TEST(NullSpaces, OneGivenAsAFunctionIsTakenFromX) {
  const auto matrix = grid_matrix({.is_insulated = true});
  const Owned<MatNullSpace> space;
  ok(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_FALSE, 0, nullptr, space.place()));
  const auto remove_mean = [](MatNullSpace /*space*/, Vec x, void* /*context*/) {
    return MatNullSpaceRemove(constants(), x);
  };
  ok(MatNullSpaceSetFunction(space, remove_mean, nullptr));
  ok(MatSetNullSpace(matrix, space));
  expect_recovers(ksp_with(matrix, "-ksp_type resolvent -ksp_rtol 1e-10 -resolvent_pc_type jacobi"), matrix);
}

TEST(NullSpaces, ThatOfAHermitianMatrixIsTakenFromB) {
  with_each_device([](const std::string& device) {
    const auto matrix = grid_matrix({.is_insulated = true});
    const auto ksp = ksp_with(matrix, "-ksp_type resolvent -ksp_rtol 1e-10" + device);
    for (int step = 0; step < 2; ++step) {
      ok(MatScale(matrix, 2));
      ok(MatSetNullSpace(matrix, constants()));
      expect_recovers(ksp, matrix, vector_of(matrix, [](PetscInt) { return 5; }));
    }
    EXPECT_THAT(view_of(ksp), ::testing::HasSubstr("solvers built: 1\n"));
  });
}

TEST(NullSpaces, ThatOfAnyOtherMatrixIsNot) {
  with_each_device([](const std::string& device) {
    const auto matrix = grid_matrix({.is_insulated = true});
    ok(MatSetNullSpace(matrix, constants()));
    const auto ksp =
        ksp_with(matrix, "-ksp_type resolvent -ksp_rtol 1e-10 -resolvent_pc_type jacobi" + device);
    expect_recovers(ksp, matrix);
    ok(MatAXPY(matrix, 1, grid_matrix({.is_insulated = true, .wind = 0.5}), SAME_NONZERO_PATTERN));
    expect_recovers(ksp, matrix);
  });
}

TEST(NullSpaces, ThatOfTheTransposeIsTakenFromB) {
  with_each_device([](const std::string& device) {
    // The balance of fluxes between neighbours makes each cell weigh 1 + wind times the next.
    const auto matrix = grid_matrix({.is_insulated = true, .wind = 0.25});
    const auto left = vector_of(matrix, [](PetscInt cell) { return std::pow(1.25, -(cell % 12)); });
    ok(MatSetNullSpace(matrix, constants()));
    ok(MatSetTransposeNullSpace(matrix, span_of(left)));
    expect_recovers(ksp_with(matrix, "-ksp_type resolvent -ksp_rtol 1e-10" + device), matrix, left);
  });
}

TEST(NullSpaces, PenaltyRowsDoNotMakeAMatrixPassForHermitian) {
  // The first ten cells are bound tightly together, and the wind blows in the others.
  const auto matrix = matrix_of({40}, [](PetscInt cell) {
    const double left = cell == 0 ? 0 : cell < 10 ? 1e15 : 1.2;
    const double right = cell == 39 ? 0 : cell < 9 ? 1e15 : 1;
    return Row{{cell - 1, -left}, {cell, left + right}, {cell + 1, -right}};
  });
  ok(MatSetNullSpace(matrix, constants()));
  const auto b = product(matrix, vector_of(matrix, [](PetscInt cell) { return cell > 20 ? 1 : 0; }));
  ok(VecShift(b, 1));
  // With no iterations x is 0, and the norm that is reported is that of what was left of b.
  const auto ksp = ksp_with(matrix, "-ksp_type resolvent -ksp_max_it 0 -pc_type none");
  EXPECT_NEAR(solve(ksp, b).reported_norm, norm(b), 1e-12);
}

TEST(NullSpaces, UnderPetscsMethodsBLosesItsPartToo) {
  with_each_device([](const std::string& device) {
    const auto matrix = grid_matrix({.side = 20, .is_insulated = true});
    ok(MatSetNullSpace(matrix, constants()));
    const auto x = rough_vector(matrix);
    ok(MatNullSpaceRemove(constants(), x));
    const auto b = product(matrix, x);
    ok(VecShift(b, 0.25));
    const double given_norm = norm(b);
    for (const std::string method :
         {"gmres", "fgmres", "cg", "cg -ksp_norm_type unpreconditioned", "preonly"}) {
      const auto ksp = ksp_with(matrix, "-pc_type resolvent -ksp_rtol 1e-10 -ksp_type " + (method + device));
      const Outcome outcome = solve(ksp, b);
      EXPECT_GT(outcome.reason, 0) << method;
      EXPECT_LE(distance(outcome.x, x), 1e-6) << method;
      Vec kept = nullptr;
      ok(KSPGetRhs(ksp, &kept));
      EXPECT_EQ(kept, Vec{b});
      EXPECT_EQ(norm(b), given_norm);
    }
  });
}

TEST(NullSpaces, UnderPetscsMethodsThatOfTheTransposeIsTakenFromB) {
  const auto matrix = grid_matrix({.side = 20, .is_insulated = true, .wind = 0.25});
  const auto left = vector_of(matrix, [](PetscInt cell) { return std::pow(1.25, -(cell % 20)); });
  ok(MatSetNullSpace(matrix, constants()));
  ok(MatSetTransposeNullSpace(matrix, span_of(left)));
  for (const std::string method : {"gmres", "fgmres", "bcgs"}) {
    SCOPED_TRACE(method);
    expect_recovers(ksp_with(matrix, "-pc_type resolvent -ksp_rtol 1e-10 -ksp_type " + method), matrix, left);
  }
}

TEST(NullSpaces, UnderPetscsMethodsAnIncompatibleBThatCannotBeMendedIsAFailure) {
  const auto windy = grid_matrix({.side = 20, .is_insulated = true, .wind = 0.25});
  const auto still = grid_matrix({.side = 20, .is_insulated = true});
  const auto without_entries = shell_around(still);
  for (const auto& [matrix, source] : {std::pair(windy, windy), std::pair(without_entries, still)}) {
    ok(MatSetNullSpace(matrix, constants()));
    ok(MatSetNullSpace(source, constants()));
    const auto ksp = ksp_with(matrix, "-pc_type resolvent -ksp_rtol 1e-10", source);
    const auto b = product(matrix, rough_vector(matrix));
    ok(VecShift(b, 0.25));
    EXPECT_EQ(solve(ksp, b).reason, KSP_DIVERGED_BREAKDOWN);
    EXPECT_THAT(view_of(ksp), ::testing::HasSubstr("MatSetTransposeNullSpace"));
    expect_recovers(ksp, matrix);
  }
}

TEST(NullSpaces, ANearOneReachesMultigrid) {
  with_each_device([](const std::string& device) {
    // With positive couplings, it is not the constants that A nearly annihilates, but signs that alternate.
    const auto matrix = matrix_of({2000}, [](PetscInt row) {
      return Row{{row - 1, 1}, {row, 2}, {row + 1, 1}};
    });
    const auto signs = vector_of(matrix, [](PetscInt i) { return i % 2 == 0 ? 1 : -1; });
    const auto ksp = ksp_with(matrix, "-ksp_type resolvent -resolvent_pc_type gamg -ksp_max_it 40" + device);
    EXPECT_EQ(solve(ksp, signs).reason, KSP_DIVERGED_ITS);
    ok(MatSetNearNullSpace(matrix, span_of(signs)));
    EXPECT_EQ(solve(ksp, signs).reason, KSP_CONVERGED_RTOL);
  });
}

}  // namespace
}  // namespace resolvent::testing
