#include "batch/batches.hpp"

namespace resolvent::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

template <class T>
class SparseBatch : public ::testing::Test {};
TYPED_TEST_SUITE(SparseBatch, Scalars);

const std::vector<std::string> iterations{"-ksp_type bcgs -pc_type jacobi", "-ksp_type bcgs -pc_type ilu",
                                          "-ksp_type bcgs -pc_type none"};

/// The unknowns are shuffled, and so are the columns within each row.
HostPattern shuffled(const HostPattern& pattern) {
  std::vector<LocalIndex> numbers(pattern.rows());
  std::iota(numbers.begin(), numbers.end(), 0);
  std::shuffle(numbers.begin(), numbers.end(), std::mt19937(1));
  std::vector<std::vector<LocalIndex>> rows(pattern.rows());
  pattern.for_each_entry(
      [&](Index row, Index k) { rows[numbers[row]].push_back(numbers[pattern.columns[k]]); });
  return from_rows(pattern.cols, rows);
}

/// Each row has its diagonal, and entries that far to its right, wrapping round.
HostPattern circulant(int size, const std::vector<int>& distances) {
  std::vector<std::vector<LocalIndex>> rows(size);
  for (int row = 0; row < size; ++row) {
    for (const int distance : distances) rows[row].push_back((row + distance) % size);
  }
  return from_rows(size, rows);
}

/// Diffusion with no boundary condition, whose rows add up to zero.
template <class T>
void make_floating(HostBatch<T>& batch, Index system) {
  batch.change(system, [](T& value, Index i, Index j) {
    value = i == j ? 0 : -scalar<T>(1 + 0.1 * static_cast<double>((i + j) % 7));
  });
  std::vector<T> sums(batch.rows());
  batch.change(system, [&](T& value, Index i, Index) { sums[i] -= value; });
  batch.change(system, [&](T& value, Index i, Index j) { value = i == j ? sums[i] : value; });
}

TYPED_TEST(SparseBatch, FactorsVariedPatternsInEveryForm) {
  for (const HostPattern& pattern : {stencil(150, 1), shuffled(stencil(13, 11)), circulant(140, {0, 1, 17}),
                                     with_row_of_length(stencil(12, 12), 0, 144), circulant(200, {0})}) {
    auto batch = dominant_batch<TypeParam>(pattern, 9, Symmetry::none);
    on_every_device([&](const Context& context) {
      BatchSolver<TypeParam> solver = batch.solver(context, "-ksp_type preonly");
      for (const Form form : {Form::plain, Form::adjoint, Form::transposed}) {
        batch.operands = {form,
                          form == Form::plain ? 1 : 2,
                          {},
                          form == Form::adjoint ? EntryOrder::row_major : EntryOrder::column_major};
        for (TypeParam& value : batch.values) value *= 2;
        const auto found = batch.solve(context, solver, batch.right_hand_sides());
        batch.expect(found, {}, 1e4 * roundoff<TypeParam>);
        EXPECT_THAT(found.attempts, ElementsAre("sparse LU with diagonal pivots"));
      }
    });
  }
}

TYPED_TEST(SparseBatch, IteratesAsNamed) {
  auto general = dominant_batch<TypeParam>(shuffled(stencil(9, 8)), 3, Symmetry::none);
  auto hermitian = dominant_batch<TypeParam>(blocked(stencil(7, 6), 2, 2), 3, Symmetry::hermitian);
  on_every_device([&](const Context& context) {
    for (const Form form : {Form::plain, Form::adjoint}) {
      general.operands = hermitian.operands = {.form = form, .columns = 2};
      for (const std::string& options : iterations) general.expect(general.solve(context, options), {}, 1e-2);
      const auto jacobi = hermitian.solve(context, "-ksp_type cg -pc_type jacobi");
      const auto ilu = hermitian.solve(context, "-ksp_type cg -pc_type ilu");
      hermitian.expect(jacobi);
      hermitian.expect(ilu);
      EXPECT_LT(ilu.outcomes[0].iterations, jacobi.outcomes[0].iterations);
      EXPECT_EQ(ilu.outcomes[0].preconditioner, Preconditioner::ilu);
    }
  });
}

TYPED_TEST(SparseBatch, ChoosesTheMethodForEachSystem) {
  auto batch = dominant_batch<TypeParam>(stencil(8, 8), 3, Symmetry::hermitian);
  batch.matrix(1)[1] *= 0.5;
  batch.change(
      2, [](TypeParam& value, Index i, Index j) { value *= i == 27 && j == 27 ? 0.01F : 1; });  // Indefinite.
  on_every_device([&](const Context& context) {
    const auto found = batch.solve(context, "-pc_type jacobi");
    batch.expect(found, {}, 1e-2);
    EXPECT_EQ(found.outcomes[0].method, Method::cg);
    EXPECT_EQ(found.outcomes[1].method, Method::bcgs);
    EXPECT_EQ(found.outcomes[2].method, Method::bcgs);
    EXPECT_EQ(batch.solve(context, "-ksp_type cg -pc_type jacobi").outcomes[2].reason,
              StopReason::indefinite_matrix);
  });
}

TYPED_TEST(SparseBatch, BadSystemsFailAloneUnderEveryMethod) {
  using T = TypeParam;
  for (const int width : {4, 12, 24}) {
    auto batch = dominant_batch<T>(stencil(width, width), 5, Symmetry::hermitian);
    make_floating(batch, 1);
    batch.matrix(2)[3] = not_a_number<T>();
    batch.change(4, [](T& value, Index i, Index) { value *= i == 5 ? 0 : 1; });
    on_every_device([&](const Context& context) {
      for (const char* options : {"", "-ksp_type cg -ksp_max_it 200", "-ksp_type bcgs -ksp_max_it 200"}) {
        SCOPED_TRACE(::testing::Message() << width << " " << options);
        const auto found = batch.solve(context, options);
        batch.expect(found, {1, 2, 4}, 1e-2);
        EXPECT_EQ(found.outcomes[2].reason, StopReason::not_finite);
        if (*options == 0) {
          EXPECT_EQ(found.outcomes[4].reason, StopReason::singular);
        }
      }
    });
  }
}

/// Every system has one large band, and for two thirds of them it is not the diagonal, which is zero or tiny.
TYPED_TEST(SparseBatch, RecoversSystemsThatNeedOtherPivots) {
  using T = TypeParam;
  for (const auto& [rows, count] : {std::pair(130, 3), {130, 200}, {520, 3}, {520, 15}}) {
    SCOPED_TRACE(::testing::Message() << count << " of " << rows);
    HostBatch<T> batch{circulant(rows, {0, 1, 2}), false, random_values<T>(3 * rows * count, 1)};
    for (Index system = 0; system < count; ++system) {
      batch.change(system, [&, n = rows](T& value, Index i, Index j) {
        if (i == j) value *= system % 2 == 0 ? 0 : 1e-12F;
        if ((i + system % 3) % n == j) value += 5;
      });
    }
    batch.operands.form = count % 2 == 0 ? Form::plain : Form::adjoint;
    const bool shares_pivots = count > 3;
    on_every_device([&](const Context& context) {
      const auto found = batch.solve(context);
      batch.expect(found, {}, 100 * roundoff<T>);
      EXPECT_EQ(found.attempts.at(1) == "sparse LU with the pivots of one system", shares_pivots);
    });
  }
}

TYPED_TEST(SparseBatch, AddsUpRepeatedEntriesAndNeedsNoDiagonal) {
  using T = TypeParam;
  for (const int rows : {6, 150}) {
    HostBatch<T> batch{circulant(rows, {3, 1, 3, 2}), false, random_values<T>(4 * rows * 70, 1)};
    for (std::size_t k = 0; k < batch.values.size(); k += 2) batch.values[k] += 3;
    on_every_device([&](const Context& context) { batch.expect(batch.solve(context)); });
  }
}

TYPED_TEST(SparseBatch, IsRightWithPenaltyRowsAndInAnyUnits) {
  using T = TypeParam;
  auto penalised = dominant_batch<T>(shuffled(stencil(14, 12)), 3, Symmetry::hermitian);
  auto scaled = penalised;
  for (Index system = 0; system < 3; ++system) {
    penalised.change(system, [](T& value, Index i, Index j) {
      if (i % 9 == 0 && i == j) value = 1e20F;
    });
  }
  scaled.use_other_units(sizeof(Real<T>) == 4 ? 6 : 20);
  on_every_device([&](const Context& context) {
    scaled.expect(scaled.solve(context));
    for (const char* options : {"", "-ksp_type cg", "-ksp_type bcgs", "-pc_type ilu"})
      penalised.expect(penalised.solve(context, options), {}, sizeof(Real<T>) == 4 ? 1e-2 : 1e-4);
  });
}

TEST(SparseBatchOfDoubles, IteratesWhereFactorsAreDearAndFactorsWhatThatLeaves) {
  auto batch = dominant_batch<double>(circulant(600, {0, 1, 24, 131, 599}), 3, Symmetry::none);
  batch.change(1, [](double& value, Index i, Index j) { value *= i == j && i % 2 == 0 ? -0.3 : 1; });
  on_every_device([&](const Context& context) {
    const auto found = batch.solve(context, "-ksp_max_it 150");
    batch.expect(found, {}, 1e-5);
    EXPECT_EQ(found.outcomes[0].method, Method::bcgs);
    EXPECT_EQ(found.outcomes[1].method, Method::preonly);
    EXPECT_EQ(found.outcomes[2].method, Method::bcgs);
  });
}

TEST(SparseBatchOfDoubles, SolvesAPatternWhoseFactorsAreTooLargeToSchedule) {
  const auto batch = dominant_batch<double>(circulant(3000, {0, 1, 13, 171, 1213}), 2, Symmetry::none);
  on_every_device([&](const Context& context) {
    const auto found = batch.solve(context);
    batch.expect(found, {}, 1e-5);
    EXPECT_THAT(found.attempts, ElementsAre("cg or bcgs with jacobi"));
  });
}

TEST(SparseBatchOfDoubles, ProbesAMatrixWithNoDominance) {
  auto batch = dominant_batch<double>(stencil(15, 15), 2, Symmetry::hermitian);
  for (const int system : {0, 1}) make_floating(batch, system);
  batch.matrix(0)[0] += 1;
  batch.matrix(1)[0] += 1e-13;  // A spring that is too weak to fix x.
  on_every_device([&](const Context& context) {
    for (const char* options : {"", "-ksp_type cg", "-ksp_type bcgs -pc_type ilu -ksp_max_it 500"})
      batch.expect(batch.solve(context, options), {1}, 1e-4);
  });
}

TEST(SparseBatchOfDoubles, HonoursTolerancesLimitsAndGuesses) {
  const auto batch = dominant_batch<double>(stencil(10, 10), 2, Symmetry::hermitian);
  const std::vector<double> b = batch.right_hand_sides();
  on_every_device([&](const Context& context) {
    const std::string cg = "-ksp_type cg -pc_type jacobi ";
    const auto tight = batch.solve(context, cg + "-ksp_rtol 1e-13");
    batch.expect(tight, {}, 1e-11);
    for (const char* loose : {"-ksp_rtol 1e-4", "-ksp_atol 1e-2"})
      EXPECT_LT(2 * batch.solve(context, cg + loose).outcomes[0].iterations, tight.outcomes[0].iterations)
          << loose;

    const auto cut = batch.solve(context, cg + "-ksp_max_it 3");
    EXPECT_EQ(cut.outcomes[0].reason, StopReason::iteration_limit);
    EXPECT_EQ(cut.outcomes[0].iterations, 3);
    const HostMatrix<double> first{batch.pattern, batch.values};
    EXPECT_NEAR(cut.outcomes[0].relative_residual, first.relative_residual(b, cut.x), 1e-6);
    EXPECT_THAT(batch.solve(context, "-ksp_type cg -ksp_max_it 3").attempts, Contains(HasSubstr("ilu")));

    Vector<double> x(context, tight.x);
    const BatchReport report =
        batch.solver(context, cg + "-ksp_initial_guess_nonzero")
            .solve(Vector<double>(context, batch.values), Vector<double>(context, b), x);
    EXPECT_TRUE(report.converged());
    EXPECT_EQ(report.outcomes.to_host()[1].iterations, 0);
  });
}

/// So many that a team interleaves them, and takes several in turn.
TEST(SparseBatchOfDoubles, RepeatsItsBitsOnALargeBatch) {
  on_every_device([](const Context& context) {
    auto batch =
        dominant_batch<double>(stencil(12, 11), context.device() == Device::gpu ? 4501 : 101, Symmetry::none);
    for (const char* options : {"-ksp_type bcgs", ""}) {
      if (*options == 0) batch.matrix(17)[0] = 1e-5;  // It alone needs refinement.
      const auto found = batch.solve(context, options);
      batch.expect(found, {}, 1e-5);
      EXPECT_EQ(found.x, batch.solve(context, options).x);
    }
  });
}

}  // namespace
}  // namespace resolvent::testing
