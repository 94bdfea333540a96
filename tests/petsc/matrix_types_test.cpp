// Matrices other than AIJ.

#include <array>

#include "petsc/petsc_user.hpp"

namespace resolvent::testing {
namespace {

using ::testing::HasSubstr;

const std::array roles{"-ksp_type resolvent", "-ksp_type fgmres -pc_type resolvent",
                       "-ksp_type preonly -pc_type lu -pc_factor_mat_solver_type resolvent"};

/// Two unknowns at each node, coupled within it and to the next but one.
Owned<Mat> symmetric_in_blocks(MatType type) {
  return matrix_of({.rows = 180, .block_size = 2, .type = type}, [](PetscInt row) {
    return Row{{row - 4, -1}, {row, 3 + row % 5}, {row ^ 1, 0.5}, {row + 4, -1}};
  });
}

/// Solves in each role, before and after the change. That must cost no new solver.
void expect_followed(const std::function<Owned<Mat>()>& make, const std::function<void(Mat)>& change) {
  with_each_device([&](const std::string& device) {
    for (const std::string role : roles) {
      SCOPED_TRACE(role);
      const auto matrix = make();
      const auto ksp = ksp_with(matrix, line_of({role, "-ksp_rtol 1e-11", device}));
      EXPECT_LE(error_of_solution(ksp), 1e-8);
      change(matrix);
      EXPECT_LE(error_of_solution(ksp), 1e-8);
      EXPECT_THAT(view_of(ksp), AnyOf(HasSubstr("solvers built: 1\n"), HasSubstr("factors: lu")));
    }
  });
}

/// The couplings between ranks change too.
void change_values(Mat matrix) {
  ok(MatScale(matrix, 1.5));
  ok(MatShift(matrix, 2));
}

TEST(MatrixTypes, AreConvertedAndRefreshed) {
  for (const char* type : {MATBAIJ, MATSBAIJ, MATSELL, MATDENSE}) {
    SCOPED_TRACE(type);
    expect_followed([&] { return symmetric_in_blocks(type); }, change_values);
  }
}

TEST(MatrixTypes, MayGainEntries) {
  for (const char* type : {MATBAIJ, MATSBAIJ, MATDENSE}) {
    const auto matrix = symmetric_in_blocks(type);
    const auto ksp = ksp_with(matrix, "-ksp_type resolvent -ksp_rtol 1e-11");
    EXPECT_LE(error_of_solution(ksp), 1e-8);
    ok(MatSetOption(matrix, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
    for (const PetscInt column : {40, 179}) {
      ok(MatSetValue(matrix, 0, column, 0.5, INSERT_VALUES));
      ok(MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY));
      ok(MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY));
      EXPECT_LE(error_of_solution(ksp), 1e-8) << type;
    }
  }
}

Owned<Mat> kronecker_of(Mat inner) {
  const std::array<PetscScalar, 4> stages{3, 0.5, -0.5, 4}, identity{1, 0, 0, 1};
  Owned<Mat> matrix;
  ok(MatCreateKAIJ(inner, 2, 2, stages.data(), identity.data(), matrix.place()));
  return matrix;
}

TEST(MatrixTypes, AKroneckerProductIsFollowed) {
  if (petsc_is_on_gpu()) GTEST_SKIP() << "PETSc has KAIJ only on the host";
  expect_followed([] { return kronecker_of(grid_matrix({.wind = 1})); },
                  [](Mat matrix) {
                    Mat inner = nullptr;
                    ok(MatKAIJGetAIJ(matrix, &inner));
                    change_values(inner);
                    PetscScalar* stages = nullptr;  // Taking them tells PETSc's preconditioners of a change.
                    ok(MatKAIJGetS(matrix, nullptr, nullptr, &stages));
                    ok(MatKAIJRestoreS(matrix, &stages));
                  });
}

/// [A Bᵀ; B 0], whose blocks are of three types. Each constraint ties two unknowns together.
Owned<Mat> nested_saddle_point() {
  const auto a = symmetric_in_blocks(MATSBAIJ);
  PetscInt own = 0;
  ok(MatGetLocalSize(a, &own, nullptr));
  const Owned<Mat> b, bt;
  ok(MatCreateAIJ(PETSC_COMM_WORLD, PETSC_DECIDE, own, 30, 180, 2, nullptr, 2, nullptr, b.place()));
  PetscInt first = 0, last = 0;
  ok(MatGetOwnershipRange(b, &first, &last));
  for (PetscInt row = first; row < last; ++row) {
    ok(MatSetValue(b, row, 3 * row, 1, INSERT_VALUES));
    ok(MatSetValue(b, row, 179 - 3 * row, -2, INSERT_VALUES));
  }
  ok(MatAssemblyBegin(b, MAT_FINAL_ASSEMBLY));
  ok(MatAssemblyEnd(b, MAT_FINAL_ASSEMBLY));
  ok(MatCreateTranspose(b, bt.place()));
  std::array<Mat, 4> blocks{a, bt, b, nullptr};
  Owned<Mat> nest;
  ok(MatCreateNest(PETSC_COMM_WORLD, 2, nullptr, 2, nullptr, blocks.data(), nest.place()));
  return nest;
}

void change_first_block(Mat nest) {
  Mat block = nullptr;
  ok(MatNestGetSubMat(nest, 0, 0, &block));
  change_values(block);
}

TEST(MatrixTypes, ANestIsFollowed) {
  expect_followed(nested_saddle_point, [](Mat nest) {
    change_first_block(nest);
    ok(MatAssemblyBegin(nest, MAT_FINAL_ASSEMBLY));
    ok(MatAssemblyEnd(nest, MAT_FINAL_ASSEMBLY));
  });
}

TEST(MatrixTypes, TheBlocksOfANestAreFieldsAndMayChangeUnannounced) {
  with_each_device([](const std::string& device) {
    const auto nest = nested_saddle_point();
    const auto ksp =
        ksp_with(nest, "-ksp_type resolvent -ksp_rtol 1e-11 -resolvent_pc_type fieldsplit" + device);
    EXPECT_LE(error_of_solution(ksp), 1e-8);
    change_first_block(nest);
    EXPECT_LE(error_of_solution(ksp), 1e-8);
    EXPECT_THAT(view_of(ksp),
                AllOf(HasSubstr("hints: fields 0 1\n"), HasSubstr("0 (180 unknowns), 1 (30 unknowns)")));
  });
}

TEST(MatrixTypes, ALargeBlockOfANestHidesNoChangeToItsNeighbour) {
  for (const bool is_transposed : {false, true}) {
    const auto stiff = grid_matrix(), coupling = grid_matrix({.wind = 1}), soft = grid_matrix();
    ok(MatScale(stiff, 1e22));
    const Owned<Mat> transpose, nest;
    ok(MatCreateTranspose(coupling, transpose.place()));
    std::array<Mat, 4> blocks{stiff, is_transposed ? transpose : coupling, nullptr, soft};
    ok(MatCreateNest(PETSC_COMM_WORLD, 2, nullptr, 2, nullptr, blocks.data(), nest.place()));
    std::array<IS, 2> fields{};
    ok(MatNestGetISs(nest, fields.data(), nullptr));
    const auto known = rough_vector(nest), units = vector_of(nest, [](PetscInt) { return 1; });
    ok(VecISSet(units, fields[0], 1e-22));
    ok(VecPointwiseMult(known, known, units));
    const auto ksp = ksp_with(nest, "-ksp_type resolvent -ksp_rtol 1e-11");
    for (int step = 0; step < 2; ++step) {
      const auto found = solve(ksp, product(nest, known)).x;
      ok(VecPointwiseDivide(found, found, units));
      EXPECT_LE(relative_error(found, rough_vector(nest)), 1e-7) << step;
      ok(MatScale(coupling, 2));
    }
  }
}

// PETSc 3.18 adds only some of the entries of parallel SBAIJ matrices with blocks, so those are left out.
TEST(MatrixTypes, ASumWithTheSamePatternIsSeenInEachRole) {
  for (const MatType type : {MATAIJ, MATBAIJ}) {
    for (const char* role : roles) {
      const auto matrix = symmetric_in_blocks(type);
      const auto ksp = ksp_with(matrix, role + std::string(" -ksp_rtol 1e-11"));
      for (const MatStructure pattern :
           {SAME_NONZERO_PATTERN, DIFFERENT_NONZERO_PATTERN, SAME_NONZERO_PATTERN}) {
        EXPECT_LE(error_of_solution(ksp), 1e-8) << role;
        ok(MatAXPY(matrix, 2, symmetric_in_blocks(type), pattern));
      }
      EXPECT_LE(error_of_solution(ksp), 1e-8) << role;
      const Owned<Mat> copy;  // It may inherit the sum that counts.
      ok(MatDuplicate(matrix, MAT_COPY_VALUES, copy.place()));
      ok(MatAXPY(copy, -1, matrix, SAME_NONZERO_PATTERN));
      EXPECT_EQ(norm(product(copy, rough_vector(copy))), 0);
    }
  }
}

}  // namespace
}  // namespace resolvent::testing
