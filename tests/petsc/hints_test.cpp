// What a program says about its unknowns.

#include <petscdmda.h>

#include <array>

#include "petsc/petsc_user.hpp"

namespace resolvent::testing {
namespace {

using ::testing::HasSubstr;

std::pair<PetscInt, PetscInt> own_rows_of(Mat matrix) {
  std::pair<PetscInt, PetscInt> range;
  ok(MatGetOwnershipRange(matrix, &range.first, &range.second));
  return range;
}

/// A long truss of bars between neighbouring nodes, diagonals included, which is held at one end.
struct Truss {
  static constexpr PetscInt length = 90, height = 5;

  Owned<Mat> matrix = matrix_of({.rows = 2 * length * height, .block_size = 2}, [](PetscInt unknown) {
    const PetscInt node = unknown / 2, i = node / height, j = node % height;
    Row row{{unknown, i == 0 ? 1 : 0}};
    for (PetscInt bar = 0; bar < 9; ++bar) {
      const std::array<PetscInt, 2> along{bar / 3 - 1, bar % 3 - 1};
      if (i + along[0] < 0 || i + along[0] >= length || j + along[1] < 0 || j + along[1] >= height) continue;
      for (PetscInt axis = 0; axis < 2; ++axis) {
        const double stiffness = along[unknown % 2] * along[axis];
        row.emplace_back(2 * node + axis, stiffness);
        row.emplace_back(2 * (node + along[0] * height + along[1]) + axis, -stiffness);
      }
    }
    return row;
  });

  void give_coordinates(KSP ksp) const {
    const auto [first, last] = own_rows_of(matrix);
    std::vector<PetscReal> places;
    for (PetscInt node = first / 2; node < last / 2; ++node)
      places.insert(places.end(), {std::floor(1.0 * node / height), 1.0 * (node % height)});
    ok(PCSetCoordinates(pc_of(ksp), 2, (last - first) / 2, places.data()));
  }
};

TEST(Hints, CoordinatesGiveMultigridTheRigidBodyModes) {
  with_each_device([](const std::string& device) {
    const Truss truss;
    const auto load = vector_of(truss.matrix, [](PetscInt unknown) { return unknown % 2; });
    for (const std::string method : {"resolvent", "cg"}) {
      const auto ksp = ksp_with(
          truss.matrix,
          "-pc_type resolvent -resolvent_pc_type gamg -resolvent_pc_gamg_coarse_eq_limit 100 -ksp_type " +
              (method + device));
      const Outcome without = solve(ksp, load);
      for (int step = 0; step < 2; ++step) {
        truss.give_coordinates(ksp);
        const Outcome with = solve(ksp, load);
        EXPECT_LT(with.iterations, without.iterations) << method;
        EXPECT_LE(relative_error(with.x, without.x), 1e-3);
      }
      EXPECT_THAT(view_of(ksp),
                  AllOf(HasSubstr("hints: block size 2, coordinates\n"), HasSubstr("solvers built: 2\n")));
    }
  });
}

TEST(Hints, TheBlockSizeReachesTheAutomaticChoice) {
  // The unknowns of a node are not coupled, so the pattern does not show them.
  const auto matrix = matrix_of({.rows = 3000, .block_size = 3}, [](PetscInt row) {
    return Row{{row - 3, -1}, {row, 2}, {row + 3, -1}};
  });
  const auto ksp = ksp_with(matrix, "-ksp_type cg -pc_type resolvent");
  EXPECT_GT(solve(ksp, rough_vector(matrix)).reason, 0);
  EXPECT_THAT(view_of(ksp),
              AllOf(HasSubstr("gamg (chosen)"), ::testing::ContainsRegex(" 3000 +[0-9]+ +[0-9.]+ +3 ")));
}

Owned<IS> every_second(Mat matrix, PetscInt offset) {
  const auto [first, last] = own_rows_of(matrix);
  Owned<IS> list;
  ok(ISCreateStride(PETSC_COMM_WORLD, (last - first) / 2, first + offset, 2, list.place()));
  return list;
}

TEST(Hints, FieldsArriveByListOrByComponentAndFromAProgramsOwnSplit) {
  // The first field does not depend on the second, so one multiplicative sweep is exact.
  const auto matrix = matrix_of({.rows = 120, .block_size = 2}, [](PetscInt row) {
    return Row{{row - 2, -1}, {row, 4}, {row + 2, -2}, {row % 2 == 1 ? row - 1 : -1, 3}};
  });
  const std::string options =
      "-ksp_type resolvent -resolvent_pc_type fieldsplit -resolvent_pc_fieldsplit_type multiplicative "
      "-resolvent_fieldsplit_heat_pc_type lu -resolvent_fieldsplit_1_pc_type lu";
  const auto expect_exact = [](KSP ksp) {
    EXPECT_EQ(expect_solves(ksp).iterations, 1);
    EXPECT_THAT(view_of(ksp), HasSubstr("fields heat 1\n"));
  };
  const auto by_list = ksp_with(matrix, options);
  ok(PCFieldSplitSetIS(pc_of(by_list), "Heat", every_second(matrix, 0)));
  expect_exact(by_list);

  const auto by_component = ksp_with(matrix, options);
  const PetscInt component = 0;
  ok(PCFieldSplitSetFields(pc_of(by_component), "heat", 1, &component, &component));
  expect_exact(by_component);

  const auto taken_over = ksp_with(matrix, options);
  ok(KSPSetType(taken_over, KSPGMRES));
  ok(PCSetType(pc_of(taken_over), PCFIELDSPLIT));
  ok(PCFieldSplitSetType(pc_of(taken_over), PC_COMPOSITE_SCHUR));
  ok(PCFieldSplitSetIS(pc_of(taken_over), "heat", every_second(matrix, 0)));
  ok(PCFieldSplitSetIS(pc_of(taken_over), nullptr, every_second(matrix, 1)));
  ok(KSPSetFromOptions(taken_over));
  expect_exact(taken_over);
}

TEST(Hints, ComponentsThatPetscsSplitKeepsToItselfAreReported) {
  const auto matrix = grid_matrix();
  const auto replaced = [&](const std::string& options) {
    auto ksp = ksp_with(matrix, "-ksp_type resolvent" + options);
    ok(KSPSetType(ksp, KSPGMRES));
    ok(PCSetType(pc_of(ksp), PCFIELDSPLIT));
    ok(PCFieldSplitSetBlockSize(pc_of(ksp), 2));
    const PetscInt component = 0;
    ok(PCFieldSplitSetFields(pc_of(ksp), "heat", 1, &component, &component));
    ok(KSPSetFromOptions(ksp));
    return ksp;
  };
  const auto chosen = replaced("");
  expect_solves(chosen);
  EXPECT_THAT(view_of(chosen), HasSubstr("PCFieldSplitSetFields() (unused"));
  const auto named = replaced(" -resolvent_pc_type fieldsplit");
  EXPECT_THAT(error_of([&] { return KSPSetUp(named); }).second, HasSubstr("after KSPSetFromOptions()"));
}

TEST(Hints, TheFieldsOfAMeshServeASplitThatIsNamed) {
  const Owned<DM> mesh;
  ok(DMDACreate1d(PETSC_COMM_WORLD, DM_BOUNDARY_NONE, 60, 2, 1, nullptr, mesh.place()));
  ok(DMSetUp(mesh));
  ok(DMDASetFieldName(mesh, 0, "u_x"));
  ok(DMDASetFieldName(mesh, 1, "heat"));
  const auto matrix = matrix_of({.rows = 120, .block_size = 2}, [](PetscInt row) {
    return Row{{row - 2, -1}, {row, 4}, {row + 2, -2}};
  });
  const auto ksp = ksp_with(matrix,
                            "-ksp_type resolvent -resolvent_pc_type fieldsplit "
                            "-resolvent_fieldsplit_ux_pc_type lu -resolvent_fieldsplit_heat_pc_type lu");
  ok(PCSetDM(pc_of(ksp), mesh));
  EXPECT_EQ(expect_solves(ksp).iterations, 1);
  EXPECT_THAT(view_of(ksp), HasSubstr("fields ux heat\n"));
}

TEST(Hints, AProgramsMatrixStandsForTheSchurComplement) {
  // With A₀₀ = 2, A₀₁ = A₁₀ = 1 and A₁₁ = L, the complement is L − 1/2.
  const auto matrix = matrix_of({.rows = 120, .block_size = 2}, [](PetscInt row) {
    return row % 2 == 0 ? Row{{row, 2}, {row + 1, 1}}
                        : Row{{row - 2, -1}, {row - 1, 1}, {row, 3}, {row + 2, -1}};
  });
  const auto complement = matrix_of({60}, [](PetscInt row) {
    return Row{{row - 1, -1}, {row, 2.5}, {row + 1, -1}};
  });
  const auto ksp =
      ksp_with(matrix,
               "-ksp_type resolvent -resolvent_pc_type fieldsplit -resolvent_pc_fieldsplit_type schur "
               "-resolvent_fieldsplit_0_pc_type lu -resolvent_fieldsplit_1_pc_type lu");
  EXPECT_GT(expect_solves(ksp).iterations, 1);
  ok(PCFieldSplitSetSchurPre(pc_of(ksp), PC_FIELDSPLIT_SCHUR_PRE_USER, complement));
  EXPECT_EQ(expect_solves(ksp).iterations, 1);
}

TEST(Hints, FieldsThatOverlapAreAnErrorOnlyIfTheyAreNeeded) {
  const auto matrix = Truss().matrix;
  for (const std::string named : {"", "-resolvent_pc_type fieldsplit"}) {
    const auto ksp = ksp_with(matrix, "-ksp_type resolvent " + named);
    for (const char* name : {"u", "v"}) ok(PCFieldSplitSetIS(pc_of(ksp), name, every_second(matrix, 0)));
    if (named.empty()) {
      expect_solves(ksp);
    } else {
      EXPECT_THAT(error_of([&] { return KSPSetUp(ksp); }), is_error(PETSC_ERR_ARG_WRONG, "again in field v"));
    }
  }
}

/// curl curl + a small mass, on the edges of a square of n × n cells.
struct EddyCurrents {
  static constexpr PetscInt n = 24, vertices = (n + 1) * (n + 1), edges = 2 * n * (n + 1);
  static PetscInt x_edge(PetscInt i, PetscInt j) { return i * (n + 1) + j; }
  static PetscInt y_edge(PetscInt i, PetscInt j) { return edges / 2 + i * n + j; }

  EddyCurrents() {
    const auto curl = matrix_of({n * n, edges}, [](PetscInt cell) {
      const PetscInt i = cell / n, j = cell % n;
      return Row{{x_edge(i, j), 1}, {x_edge(i, j + 1), -1}, {y_edge(i + 1, j), 1}, {y_edge(i, j), -1}};
    });
    ok(MatTransposeMatMult(curl, curl, MAT_INITIAL_MATRIX, 2, matrix.place()));
    ok(MatShift(matrix, 1.0 / (n * n)));
  }

  /// PCHYPRESetDiscreteGradient() does the same, but not every PETSc has it.
  void give_gradient(KSP ksp) const {
    PetscErrorCode (*set)(PC, Mat) = nullptr;
    ok(PetscObjectQueryFunction(reinterpret_cast<PetscObject>(pc_of(ksp)), "PCHYPRESetDiscreteGradient_C",
                                &set));
#if defined(PETSC_HAVE_HYPRE)
    set = PCHYPRESetDiscreteGradient;
#endif
    ok(set(pc_of(ksp), gradient));
  }

  void give_coordinates(KSP ksp) const {
    PetscInt first = 0, last = 0;
    ok(MatGetOwnershipRangeColumn(gradient, &first, &last));
    std::vector<PetscReal> places;
    for (PetscInt vertex = first; vertex < last; ++vertex)
      places.insert(places.end(), {std::floor(1.0 * vertex / (n + 1)), 1.0 * (vertex % (n + 1))});
    ok(PCSetCoordinates(pc_of(ksp), 2, last - first, places.data()));
  }

  Owned<Mat> matrix;
  Owned<Mat> gradient = matrix_of({edges, vertices}, [](PetscInt edge) {
    if (edge < edges / 2) return Row{{edge, -1}, {edge + n + 1, 1}};
    const PetscInt start = (edge - edges / 2) / n * (n + 1) + (edge - edges / 2) % n;
    return Row{{start, -1}, {start + 1, 1}};
  });
};

TEST(Hints, ADiscreteGradientBringsTheAuxiliarySpaces) {
  with_each_device([](const std::string& device) {
    const EddyCurrents system;
    for (const char* options :
         {"-ksp_type resolvent -resolvent_pc_type ams", "-ksp_type cg -pc_type resolvent"}) {
      const auto ksp = ksp_with(system.matrix, options + (" -ksp_rtol 1e-10 -ksp_max_it 40" + device));
      system.give_gradient(ksp);
      system.give_coordinates(ksp);
      EXPECT_LE(error_of_solution(ksp), 1e-6);
      EXPECT_THAT(view_of(ksp), HasSubstr("preconditioner: ams"));
    }
  });
}

TEST(Hints, AGradientNeedsCoordinates) {
  const EddyCurrents system;
  const auto ksp = ksp_with(system.matrix, "-ksp_type resolvent -resolvent_pc_type ams");
  system.give_gradient(ksp);
  EXPECT_THAT(error_of([&] { return KSPSetUp(ksp); }), is_error(PETSC_ERR_ARG_WRONG, "PCSetCoordinates()"));
}

TEST(Hints, VariableBlockSizesArrive) {
  const auto matrix = matrix_of({.rows = 10 * rank_count(), .local_rows = 10}, [](PetscInt row) {
    return Row{{row, 3 + row}, {row % 10 == 0 || row % 10 == 3 ? -1 : row - 1, 2}};
  });
  std::array<PetscInt, 2> sizes{3, 7};
  ok(MatSetVariableBlockSizes(matrix, 2, sizes.data()));
  EXPECT_EQ(expect_solves(ksp_with(matrix, "-ksp_type resolvent -resolvent_pc_type vpbjacobi")).iterations,
            1);
}

}  // namespace
}  // namespace resolvent::testing
