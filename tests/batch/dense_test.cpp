#include "batch/batches.hpp"

namespace resolvent::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::SizeIs;

template <class T>
class DenseBatch : public ::testing::Test {};
TYPED_TEST_SUITE(DenseBatch, Scalars);

TYPED_TEST(DenseBatch, SolvesEverySizeAtTheFirstAttempt) {
  for (const int rows : {1, 2, 3, 4, 5, 8, 9, 12, 13, 16, 17, 24, 32, 33, 64, 65, 96, 97, 128, 129, 230}) {
    SCOPED_TRACE(rows);
    const auto batch = dense_batch<TypeParam>(rows, rows <= 16 ? 70 : rows <= 64 ? 5 : 2);
    on_every_device([&](const Context& context) {
      const auto found = batch.solve(context);
      batch.expect(found, {}, 1000 * roundoff<TypeParam>);
      EXPECT_THAT(found.attempts, SizeIs(1));
    });
  }
}

TYPED_TEST(DenseBatch, TakesEveryFormAndLayout) {
  for (const auto& [rows, columns] : {std::pair(3, 2), {11, 3}, {40, 9}, {130, 2}, {225, 2}}) {
    auto batch = dense_batch<TypeParam>(rows, rows < 100 ? 3 : 1);
    int turn = 0;
    for (const Form form : {Form::plain, Form::transposed, Form::adjoint, Form::conjugated}) {
      SCOPED_TRACE(::testing::Message() << rows << " rows, form " << turn);
      const auto storage = [](int bit) {
        return bit % 2 == 0 ? EntryOrder::column_major : EntryOrder::row_major;
      };
      batch.operands = {form, columns, storage(turn / 2), storage(turn + rows)};
      ++turn;
      on_every_device([&](const Context& context) { batch.expect(batch.solve(context)); });
    }
  }
}

TYPED_TEST(DenseBatch, FactorsByCholeskyAndNamesWhatIsNotDefinite) {
  for (const int rows : {2, 7, 30, 50, 90, 140}) {
    SCOPED_TRACE(rows);
    auto batch = dominant_batch<TypeParam>(full_pattern(rows), 4, Symmetry::hermitian, true);
    batch.operands.columns = 2;
    on_every_device([&](const Context& context) {
      const auto found = batch.solve(context, "-pc_type cholesky");
      batch.expect(found);
      EXPECT_THAT(found.attempts, SizeIs(1));
      EXPECT_EQ(found.outcomes[0].preconditioner, Preconditioner::cholesky);
    });
    batch.matrix(1)[rows * rows - 1] *= -1;
    on_every_device([&](const Context& context) {
      const auto found = batch.solve(context, "-pc_type cholesky");
      batch.expect(found, {1});
      EXPECT_EQ(found.outcomes[1].reason, StopReason::indefinite_matrix);
    });
  }
}

TYPED_TEST(DenseBatch, BadSystemsLeaveTheOthersBitsAlone) {
  using T = TypeParam;
  for (const int rows : {3, 12, 32, 40, 131}) {
    SCOPED_TRACE(rows);
    const auto good = dense_batch<T>(rows, 7);
    auto batch = good;
    batch.change(0, [&](T& value, Index i, Index) { value *= i == 1 ? 0 : 1; });
    batch.matrix(2)[1] = not_a_number<T>();
    for (int j = 0; j < rows; ++j)
      batch.matrix(3)[j] = (batch.matrix(3)[rows + j] + batch.matrix(3)[2 * rows + j]) / T(3);
    batch.change(5, [](T& value, Index, Index) { value = 0; });
    on_every_device([&](const Context& context) {
      const auto found = batch.solve(context);
      batch.expect(found, {0, 2, 3, 5});
      for (const int system : {0, 3, 5})
        EXPECT_EQ(found.outcomes[system].reason, StopReason::singular) << system;
      EXPECT_EQ(found.outcomes[2].reason, StopReason::not_finite);
      const auto alone = good.solve(context);
      for (const int system : {1, 4, 6}) {
        for (int i = 0; i < rows; ++i) ASSERT_EQ(found.x[system * rows + i], alone.x[system * rows + i]);
      }
    });
  }
}

/// Products of rank n − 1 with a b in their range have tiny residuals, and no pivot is exactly zero.
TYPED_TEST(DenseBatch, NeverPassesACompatibleSingularSystemInAnyUnits) {
  using T = TypeParam;
  for (const auto& [rows, count] : {std::pair(2, 300), {4, 300}, {10, 100}, {20, 20}}) {
    auto batch = dense_batch<T>(rows, count);
    const std::vector<T> factors = random_values<T>(2 * count * rows * rows, 3);
    std::vector<Index> all;
    for (Index system = 0; system < count; ++system) {
      const T* own = factors.data() + 2 * system * rows * rows;
      batch.change(system, [&, n = rows](T& value, Index i, Index j) {
        value = 0;
        for (int k = 0; k + 1 < n; ++k) value += own[i * n + k] * own[(n + j) * n + k];
      });
      all.push_back(system);
    }
    for (const int digits : {0, 6}) {
      batch.use_other_units(digits);
      on_every_device([&](const Context& context) { batch.expect(batch.solve(context), all); });
    }
  }
}

TYPED_TEST(DenseBatch, FindsASingularPartInTinyUnknowns) {
  using T = TypeParam;
  const auto tiny = static_cast<Real<T>>(1e-18);
  HostBatch<T> batch{
      full_pattern(3),
      true,
      {1, 0, 0, 0, T(0.1F) / tiny, T(0.3F) / tiny, 0, T(0.1F) * T(0.7F) / tiny, T(0.3F) * T(0.7F) / tiny}};
  batch.units = {1, tiny, tiny};
  on_every_device([&](const Context& context) { batch.expect(batch.solve(context), {0}); });
}

TYPED_TEST(DenseBatch, IsRightInAnyUnits) {
  const int digits = sizeof(Real<TypeParam>) == 4 ? 7 : 30;
  for (const int rows : {4, 14, 40}) {
    auto full = dense_batch<TypeParam>(rows, 12);
    auto thin = full;
    for (Index system = 0; system < thin.count(); ++system) {
      thin.change(system, [&](TypeParam& value, Index i, Index j) {
        if (std::abs(value) < 1.5 && (i * 3 + j + system) % 4 != 0) value = 0;
      });
    }
    for (auto* batch : {&full, &thin}) {
      batch->use_other_units(digits);
      on_every_device([&](const Context& context) { batch->expect(batch->solve(context)); });
    }
  }
}

TEST(DenseBatchOfDoubles, TellsHilbertMatricesApartByTheirDigits) {
  for (const auto& [rows, reason] :
       {std::pair(8, StopReason::converged), {10, StopReason::stagnated}, {14, StopReason::singular}}) {
    auto batch = dense_batch<double>(rows, 1);
    batch.change(0, [](double& value, Index i, Index j) { value = 1.0 / static_cast<double>(i + j + 1); });
    on_every_device([&, wanted = reason](const Context& context) {
      const auto found = batch.solve(context);
      EXPECT_EQ(found.outcomes[0].reason, wanted);
      batch.expect(found, wanted == StopReason::converged ? std::vector<Index>{} : std::vector<Index>{0},
                   1e-4);
    });
  }
}

/// Partial pivoting doubles the last column at each step.
TEST(DenseBatchOfDoubles, RefinesAwayTheGrowthOfWilkinsonsMatrix) {
  constexpr int rows = 45;
  auto batch = dense_batch<double>(rows, 1);
  batch.change(0, [](double& value, Index i, Index j) {
    value = i == j || j == rows - 1 ? 1 : i > j ? -1 : 0;
  });
  on_every_device([&](const Context& context) {
    const auto found = batch.solve(context);
    batch.expect(found, {}, 1e-12);
    EXPECT_THAT(found.attempts, Contains(HasSubstr("refinement")));
  });
}

TEST(DenseBatchOfDoubles, ReportsTheResidualOfZeroHugeAndBadRightHandSides) {
  const auto batch = dense_batch<double>(6, 4);
  std::vector<double> b = batch.right_hand_sides();
  for (int i = 0; i < 6; ++i) {
    b[i] = 0;
    b[6 + i] *= 1e250;
    b[12 + i] *= 1e-250;
  }
  b[20] = std::numeric_limits<double>::infinity();
  on_every_device([&](const Context& context) {
    BatchSolver<double> solver = batch.solver(context);
    const auto found = batch.solve(context, solver, b);
    EXPECT_EQ(found.failures, std::vector<Index>{3});
    EXPECT_EQ(found.outcomes[3].reason, StopReason::not_finite);
    EXPECT_EQ(found.outcomes[0].relative_residual, 0);
    for (int i = 0; i < 6; ++i) {
      EXPECT_EQ(found.x[i], 0);
      EXPECT_NEAR(found.x[6 + i] * 1e-250, batch.expected()[6 + i], 1e-14);
      EXPECT_NEAR(found.x[12 + i] * 1e250, batch.expected()[12 + i], 1e-14);
    }
    for (const int system : {1, 2}) {
      EXPECT_GT(found.outcomes[system].relative_residual, 0);
      EXPECT_LT(found.outcomes[system].relative_residual, 1e-14);
    }
  });
}

TEST(DenseBatchOfDoubles, HasTheSameBitsWithAnyThreads) {
  const auto batch = dense_batch<double>(20, 203);
  EXPECT_EQ(batch.solve(Context::cpu(1)).x, batch.solve(Context::cpu(3)).x);
  on_every_device([&](const Context& context) { EXPECT_EQ(batch.solve(context).x, batch.solve(context).x); });
}

}  // namespace
}  // namespace resolvent::testing
