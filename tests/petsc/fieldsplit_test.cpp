// The same options, given to PETSc's field split and to ours.

#include "petsc_user.hpp"
#include "resolvent/solver.hpp"
#include "support/saddle_points.hpp"

namespace resolvent::testing {
namespace {

/// With `gives_schur_matrix`, both get an uneven diagonal matrix of the size of a pressure's mass matrix.
void expect_petscs_iterations(const Flow& flow, const std::string& split, bool gives_schur_matrix = false) {
  SCOPED_TRACE(split);
  const std::string options =
      "-ksp_type fgmres -ksp_gmres_restart 200 -ksp_rtol 1e-8 -ksp_norm_type unpreconditioned -pc_type "
      "fieldsplit " +
      split;
  const SaddlePoint system(flow);
  const std::vector<double> known = system.solution();

  const Owned<Mat> theirs =
      matrix_of({.rows = static_cast<PetscInt>(system.size()), .block_size = flow.is_interleaved ? 3 : 1},
                [&](PetscInt row) { return Row(system.row(row).begin(), system.row(row).end()); });
  const Owned<Vec> zero = vector_of(theirs, [](PetscInt) { return 0; });
  // Ours always keeps its basis orthogonal.
  const std::string refinement = PETSC_VERSION_GE(3, 26, 0) ? " -ksp_orthogonalization" : " -ksp_gmres";
  const Owned<KSP> ksp = ksp_with(theirs, options + refinement + "_cgs_refinement_type refine_always");
  std::vector<double> masses(system.size() / 3);
  for (std::size_t i = 0; i < masses.size(); ++i)
    masses[i] = -(1.2 + std::sin(i)) / static_cast<double>(masses.size());
  const Owned<Mat> their_masses =
      matrix_of({.rows = static_cast<PetscInt>(masses.size())}, [&](PetscInt row) {
        return Row{{row, masses[row]}};
      });
  if (gives_schur_matrix) {
    PC pc = nullptr;
    ASSERT_EQ(KSPGetPC(ksp, &pc), 0);
    ASSERT_EQ(PCFieldSplitSetSchurPre(pc, PC_FIELDSPLIT_SCHUR_PRE_USER, their_masses), 0);
  }
  const Outcome outcome =
      solve(ksp, product(theirs, vector_of(theirs, [&](PetscInt i) { return known[i]; })), zero);
  ASSERT_GT(outcome.reason, 0);

  const Context context = Context::cpu(1);
  const auto ours = system.matrix<double>(RowLayout::even(context, system.size()));
  Vector<double> b = ours.output_vector();
  Vector<double> x = ours.input_vector();
  ours.multiply(Vector<double>(context, known), b);
  Solver<double> solver(ours, options);
  if (gives_schur_matrix)
    solver.set_schur_matrix(SparseMatrix<double>::from_diagonal(Vector<double>(context, masses)));
  const Report report = solver.solve(b, x);
  EXPECT_TRUE(report.converged());
  EXPECT_NEAR(static_cast<double>(report.iterations), outcome.iterations, 2);
}

std::string exact_solve(const std::string& prefix) {
  return " -" + prefix + "ksp_type preonly -" + prefix + "pc_type lu";
}

class FieldSplitBesidePetsc : public ::testing::Test {
 protected:
  void SetUp() override {
    if (rank_count() > 1) GTEST_SKIP() << "PETSc's own LU is for one rank";
  }
};

TEST_F(FieldSplitBesidePetsc, Relaxation) {
  const Flow flow{.side = 12, .wind = 5, .stabilisation = 2, .is_interleaved = true};
  for (const std::string type : {"additive", "multiplicative", "symmetric_multiplicative"}) {
    expect_petscs_iterations(flow, "-pc_fieldsplit_block_size 3 -pc_fieldsplit_type " + type +
                                       exact_solve("fieldsplit_0_") + exact_solve("fieldsplit_1_") +
                                       exact_solve("fieldsplit_2_"));
  }
}

TEST_F(FieldSplitBesidePetsc, SchurComplements) {
  for (const std::string factors : {"diag", "lower", "upper", "full"}) {
    const std::string schur =
        "-pc_fieldsplit_type schur -pc_fieldsplit_schur_fact_type " + factors + exact_solve("fieldsplit_0_");
    const std::string detected =
        schur + " -pc_fieldsplit_detect_saddle_point -pc_fieldsplit_schur_precondition ";
    for (const double sign : {1, -1}) {
      const Flow flow{.side = 12, .wind = 5, .constraint_sign = sign};
      expect_petscs_iterations(flow, detected + "selfp" + exact_solve("fieldsplit_1_"));
      expect_petscs_iterations(flow, detected + "user" + exact_solve("fieldsplit_1_"), true);
      expect_petscs_iterations(flow, detected + "full" + exact_solve("fieldsplit_1_"));
      expect_petscs_iterations(
          flow,
          detected +
              "selfp -fieldsplit_1_ksp_type gmres -fieldsplit_1_ksp_rtol 1e-12 -fieldsplit_1_pc_type jacobi");
      expect_petscs_iterations(flow, detected +
                                         "self -fieldsplit_1_ksp_type preonly -fieldsplit_1_pc_type lsc" +
                                         exact_solve("fieldsplit_1_lsc_"));
    }
    expect_petscs_iterations(
        {.side = 12, .stabilisation = 2, .is_interleaved = true},
        schur +
            " -pc_fieldsplit_block_size 3 -pc_fieldsplit_0_fields 0,1 -pc_fieldsplit_1_fields 2 "
            "-pc_fieldsplit_schur_precondition selfp" +
            exact_solve("fieldsplit_1_"));
    expect_petscs_iterations(
        {.side = 12, .stabilisation = 2, .is_interleaved = true},
        schur +
            " -pc_fieldsplit_block_size 3 -pc_fieldsplit_0_fields 0,1 -pc_fieldsplit_1_fields 2 "
            "-fieldsplit_1_ksp_type preonly -fieldsplit_1_pc_type jacobi");
  }
}

}  // namespace
}  // namespace resolvent::testing
