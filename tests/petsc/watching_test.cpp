// Monitors, and convergence tests other than the tolerances.

#include "petsc/petsc_user.hpp"

namespace resolvent::testing {
namespace {

const std::string our_plain_cg = "-ksp_type resolvent -resolvent_ksp_type cg -pc_type none ";
const std::string petscs_plain_cg = "-ksp_type cg -pc_type none -ksp_norm_type unpreconditioned ";

using Norms = std::vector<PetscReal>;

void record_norms(KSP ksp, Norms& norms) {
  const auto record = [](KSP, PetscInt iteration, PetscReal residual_norm, void* kept) {
    EXPECT_EQ(iteration, std::ssize(*static_cast<Norms*>(kept)));
    static_cast<Norms*>(kept)->push_back(residual_norm);
    return PetscErrorCode{};
  };
  ok(KSPMonitorSet(ksp, record, &norms, nullptr));
}

using Rule = std::function<KSPConvergedReason(PetscInt iteration, PetscReal residual_norm)>;

void set_rule(KSP ksp, Rule& rule) {
  const auto test = [](KSP, PetscInt iteration, PetscReal residual_norm, KSPConvergedReason* reason,
                       void* given) {
    *reason = (*static_cast<Rule*>(given))(iteration, residual_norm);
    return PetscErrorCode{};
  };
  ok(KSPSetConvergenceTest(ksp, test, &rule, nullptr));
}

TEST(Watching, MonitorsAndTheHistorySeeWhatPetscsMethodShows) {
  with_each_device([](const std::string& device) {
    const auto matrix = grid_matrix();
    Norms petscs, ours;
    const auto reference = ksp_with(matrix, petscs_plain_cg);
    record_norms(reference, petscs);
    expect_solves(reference);

    const auto ksp = ksp_with(matrix, our_plain_cg + device);
    record_norms(ksp, ours);
    ok(KSPSetResidualHistory(ksp, nullptr, 100, PETSC_TRUE));
    expect_solves(ksp);
    EXPECT_THAT(ours, ::testing::Pointwise(::testing::DoubleNear(1e-10), petscs));

    const PetscReal* history = nullptr;
    PetscInt length = 0;
    ok(KSPGetResidualHistory(ksp, &history, &length));
    EXPECT_EQ(Norms(history, history + length), ours);
  });
}

TEST(Watching, TheTrueResidualIsPrintedOnce) {
  const auto ksp = ksp_with(grid_matrix(), our_plain_cg + "-ksp_monitor_true_residual -ksp_max_it 2");
  ::testing::internal::CaptureStdout();
  solve(ksp, rough_vector(grid_matrix()));
  const std::string printed = ::testing::internal::GetCapturedStdout();
  int lines = static_cast<int>(std::ranges::count(printed, '\n'));
  if (lines > 0) {
    EXPECT_THAT(printed, ::testing::HasSubstr("0 relative residual 1.000000e+00 true 1.000000e+00"));
  }
  MPI_Allreduce(MPI_IN_PLACE, &lines, 1, MPI_INT, MPI_SUM, PETSC_COMM_WORLD);
  EXPECT_EQ(lines, 3);
}

TEST(Watching, AProgramsTestDecidesWhetherItIsLooserOrStricter) {
  with_each_device([](const std::string& device) {
    const auto matrix = grid_matrix({.side = 20});
    const auto b = rough_vector(matrix);
    for (const double goal : {1e-1, 1e-9}) {
      Rule rule = [&](PetscInt, PetscReal residual_norm) {
        return residual_norm < goal ? KSP_CONVERGED_STEP_LENGTH : KSP_CONVERGED_ITERATING;
      };
      Norms norms;
      const auto ksp = ksp_with(matrix, our_plain_cg + device);
      set_rule(ksp, rule);
      record_norms(ksp, norms);
      const Outcome outcome = solve(ksp, b);
      EXPECT_EQ(outcome.reason, KSP_CONVERGED_STEP_LENGTH);
      EXPECT_LT(outcome.residual_norm, goal);
      EXPECT_GT(outcome.residual_norm, goal / 10);
      EXPECT_EQ(outcome.iterations + 1, std::ssize(norms));
    }
  });
}

TEST(Watching, AProgramsTestThatIsNeverMetIsAFailure) {
  const auto matrix = grid_matrix();
  const auto ending = [&](Rule rule, const std::string& options) {
    const auto ksp = ksp_with(matrix, our_plain_cg + options);
    set_rule(ksp, rule);
    const Outcome outcome = solve(ksp, rough_vector(matrix));
    return std::pair(outcome.reason, outcome.iterations);
  };
  const Rule never = [](PetscInt, PetscReal) { return KSP_CONVERGED_ITERATING; };
  const Rule gives_up = [](PetscInt iteration, PetscReal) {
    return iteration == 4 ? KSP_DIVERGED_NULL : KSP_CONVERGED_ITERATING;
  };
  EXPECT_EQ(ending(gives_up, ""), std::pair(KSP_DIVERGED_NULL, PetscInt{4}));
  EXPECT_EQ(ending(never, "-ksp_rtol 0.1 -ksp_max_it 20"), std::pair(KSP_DIVERGED_ITS, PetscInt{20}));
  EXPECT_EQ(ending(never, "").first, KSP_DIVERGED_BREAKDOWN);
}

TEST(Watching, TheToleranceCanReferToTheFirstResidual) {
  const auto matrix = grid_matrix();
  const auto guess = rough_vector(matrix);
  const auto b = product(matrix, guess);
  ok(VecShift(guess, 1e-6));
  const auto ksp = ksp_with(
      matrix,
      our_plain_cg + "-ksp_rtol 1e-3 -ksp_initial_guess_nonzero -ksp_converged_use_initial_residual_norm");
  const Outcome outcome = solve(ksp, b, guess);
  EXPECT_EQ(outcome.reason, KSP_CONVERGED_RTOL);
  EXPECT_LE(outcome.residual_norm, 1e-3 * distance(product(matrix, guess), b));
}

}  // namespace
}  // namespace resolvent::testing
