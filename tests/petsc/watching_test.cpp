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

using Iterates = std::vector<Owned<Vec>>;

/// Also checks that the residual that PETSc builds from each is the one that the monitor is told of.
void record_iterates(KSP ksp, Iterates& iterates) {
  const auto record = [](KSP watched, PetscInt, PetscReal residual_norm, void* kept) {
    Vec x = nullptr;
    const Owned<Vec> copy, residual;
    ok(KSPBuildSolution(watched, nullptr, &x));
    ok(VecDuplicate(x, copy.place()));
    ok(VecCopy(x, copy));
    static_cast<Iterates*>(kept)->push_back(copy);
    ok(KSPBuildResidual(watched, nullptr, nullptr, residual.place()));
    EXPECT_NEAR(norm(residual), residual_norm, 1e-3 * residual_norm + 1e-11);
    return PetscErrorCode{};
  };
  ok(KSPMonitorSet(ksp, record, &iterates, nullptr));
}

TEST(Watching, AMonitorCanBuildTheIteratesThatPetscsMethodHas) {
  with_each_device([](const std::string& device) {
    for (const std::string method : {"cg", "gmres"}) {
      const auto matrix = method == "cg" ? grid_matrix() : skewed_matrix();
      const std::string common = " -ksp_norm_type unpreconditioned -ksp_initial_guess_nonzero";
      Iterates petscs, ours;
      const auto reference = ksp_with(matrix, "-pc_type jacobi -ksp_type " + (method + common));
      record_iterates(reference, petscs);
      expect_solves(reference);
      const auto ksp =
          ksp_with(matrix, line_of({"-ksp_type resolvent -resolvent_pc_type jacobi -resolvent_ksp_type",
                                    method, common, device}));
      record_iterates(ksp, ours);
      expect_solves(ksp);
      ASSERT_EQ(ours.size(), petscs.size());
      for (std::size_t k = 0; k < ours.size(); ++k)
        EXPECT_LE(relative_error(ours[k], petscs[k]), 1e-8) << method << k;
    }
  });
}

TEST(Watching, TheIteratesOfAChosenOrTransposedSolveEndAtTheSolution) {
  with_each_device([](const std::string& device) {
    const auto matrix = skewed_matrix(30);
    for (const bool transposed : {false, true}) {
      Iterates iterates;
      const auto ksp = ksp_with(matrix, "-ksp_type resolvent -ksp_rtol 1e-10" + device);
      record_iterates(ksp, iterates);
      error_of_solution(ksp, transposed);
      EXPECT_EQ(norm(iterates.front()), 0);
      EXPECT_LE(relative_error(iterates.back(), rough_vector(matrix)), 1e-8);
    }
  });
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

TEST(Watching, EndsWithTheSolve) {
  for (const char* type : {"lu", "gamg"}) {
    const auto matrix = grid_matrix();
    const auto ksp =
        ksp_with(matrix, std::string("-ksp_type resolvent -ksp_rtol 1e-11 -resolvent_pc_type ") + type);
    int calls = 0;
    const auto count = [](KSP, PetscInt, PetscReal, void* kept) {
      ++*static_cast<int*>(kept);
      return PetscErrorCode{};
    };
    ok(KSPMonitorSet(ksp, count, &calls, nullptr));
    expect_solves(ksp);
    EXPECT_GT(std::exchange(calls, 0), 0);
    ok(MatShift(matrix, 1));
    ok(KSPSetOperators(ksp, matrix, matrix));
    ok(KSPSetUp(ksp));
    ok(KSPMonitorCancel(ksp));
    EXPECT_LE(error_of_columns(ksp, 2), 1e-8);
    EXPECT_EQ(calls, 0);
  }
}

}  // namespace
}  // namespace resolvent::testing
