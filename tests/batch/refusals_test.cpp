#include "backend/simulated/simulated_backend.hpp"
#include "batch/batches.hpp"
#include "core/internals.hpp"
#include "vector/refusal.hpp"

namespace resolvent::testing {
namespace {

using ::testing::HasSubstr;

TEST(BatchInput, NamesWhatIsWrongWithTheSizes) {
  on_every_device([](const Context& context) {
    EXPECT_THAT(refusal<InputError>([&] { BatchSolver<double>(context, 0); }), HasSubstr("at least one row"));
    EXPECT_THAT(refusal<InputError>([&] { BatchSolver<double>(context, 100'000); }),
                HasSubstr("use a Solver"));
    EXPECT_THAT(refusal<InputError>([&] {
                  BatchSolver<double>(small_matrix<double>({{1, 2}}).on(context));
                }),
                HasSubstr("1 × 2"));
    BatchSolver<double> solver(context, 2);
    const auto with = [&](Index values, Index b, Index x, Index columns) {
      return refusal<InputError>([&] {
        Vector<double> solution(context, x);
        static_cast<void>(solver.solve({context, values}, {context, b}, solution, {.columns = columns}));
      });
    };
    EXPECT_THAT(with(9, 4, 4, 1), HasSubstr("9 values"));
    EXPECT_THAT(with(8, 5, 4, 1), HasSubstr("b is 5, but must be 2 systems × 2 rows × 1 columns"));
    EXPECT_THAT(with(8, 8, 4, 2), HasSubstr("x is 4"));
    EXPECT_THAT(with(8, 0, 0, 0), HasSubstr("columns is 0"));
    EXPECT_EQ(with(0, 0, 0, 1), "nothing was thrown");

    Vector<double> b(context, 2);
    EXPECT_THROW(static_cast<void>(solver.solve({context, 4}, b, b)), AccessError);
    EXPECT_THROW(static_cast<void>(solver.solve({Context::cpu(), 4}, {context, 2}, b)), InputError);
  });
}

TEST(BatchInput, RefusesOptionsThatWouldHaveNoEffect) {
  const auto dense = dense_batch<float>(2, 1);
  const auto sparse = dominant_batch<float>(stencil(2, 2), 1, Symmetry::none);
  const auto with = [](const HostBatch<float>& batch, const char* options) {
    return refusal<InputError>([&] { batch.solver(Context::cpu(), options); });
  };
  EXPECT_THAT(with(dense, "-ksp_type cg"), HasSubstr("dense batch takes"));
  EXPECT_THAT(with(dense, "-ksp_initial_guess_nonzero"), HasSubstr("initial guess"));
  EXPECT_THAT(with(sparse, "-ksp_type gmres"), HasSubstr("name -ksp_type gmres"));
  EXPECT_THAT(with(sparse, "-pc_type gamg"), HasSubstr("name -pc_type gamg"));
  EXPECT_THAT(with(sparse, "-ksp_type cg -pc_type lu"), HasSubstr("sparse batch takes"));
  EXPECT_THAT(with(sparse, "-pc_type ilu -pc_factor_levels 1"), HasSubstr("-pc_factor_"));
  EXPECT_THAT(with(sparse, "-ksp_monitor"), HasSubstr("-ksp_monitor"));
}

TEST(BatchInput, ThrowsForAFailureIfAskedAndStaysUsable) {
  const auto good = dense_batch<double>(3, 4);
  auto bad = good;
  bad.change(2, [](double& value, Index, Index) { value = 1; });
  on_every_device([&](const Context& context) {
    BatchSolver<double> solver = good.solver(context, "-ksp_error_if_not_converged");
    EXPECT_THAT(refusal<ConvergenceError>([&] { bad.solve(context, solver, bad.right_hand_sides()); }),
                HasSubstr("1 of 4 systems did not converge; the first is system 2 (singular)"));
    good.expect(good.solve(context, solver, good.right_hand_sides()));
  });
}

TEST(BatchInput, SurvivesTheFailureOfEachAllocation) {
  auto batch = dominant_batch<double>(stencil(12, 11), 2, Symmetry::none);
  batch.matrix(1)[0] = 0;
  const std::vector<double> b = batch.right_hand_sides();
  const Context context = Context::simulated();
  auto& backend = static_cast<detail::SimulatedBackend&>(detail::backend_of(context));
  int successes = 0;
  for (bool has_failed = true; has_failed; ++successes) {
    BatchSolver<double> solver = batch.solver(context);
    backend.fail_allocation_after(successes);
    has_failed = refusal<OutOfMemoryError>([&] { batch.solve(context, solver, b); }) != "nothing was thrown";
    backend.fail_allocation_after(-1);
    batch.expect(batch.solve(context, solver, b));
  }
  EXPECT_GT(successes, 15);
  EXPECT_EQ(context.counters().bytes_in_use, 0);
}

TEST(BatchInput, LeavesItsOperandsAndOutcomesOnTheDevice) {
  const auto batch = dense_batch<double>(4, 1000);
  on_accelerators([&](const Context& context) {
    const Vector<double> values(context, batch.values);
    const Vector<double> b(context, batch.right_hand_sides());
    Vector<double> x(context, b.size());
    BatchSolver<double> solver = batch.solver(context);
    ASSERT_TRUE(solver.solve(values, b, x, batch.operands).converged());
    const Tally tally(context);
    ASSERT_TRUE(solver.solve(values, b, x, batch.operands).converged());
    EXPECT_EQ(tally.uploaded_bytes(), 0);
    EXPECT_EQ(tally.downloaded_bytes(), sizeof(int));
  });
}

}  // namespace
}  // namespace resolvent::testing
