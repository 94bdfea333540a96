#include "resolvent/direct_solve.hpp"

#include <gmock/gmock.h>

#include "dense/reference.hpp"
#include "support/devices.hpp"

namespace resolvent::testing {
namespace {

using ::testing::HasSubstr;

Reference column_of(const Reference& a, Index j) {
  return tabulate(a.rows, 1, [&](Index i, Index) { return a(i, j); });
}

struct Solved {
  std::vector<Report> reports;
  Reference x;
};

template <class T = double>
Solved solve(const Context& context, const Reference& a, const Reference& b, std::string_view options = "") {
  auto x = poisoned<T>(context, a.cols, b.cols, Placement::both, 1);
  const auto reports =
      direct_solve(matrix_of<T>(context, a, Placement::host, 2),
                   matrix_of<T>(context, b, Placement::device, 3), x, parse_options(options));
  return {reports, reference_of(x)};
}

template <class T>
class DirectSolves : public ::testing::Test {};
TYPED_TEST_SUITE(DirectSolves, Scalars);

TYPED_TEST(DirectSolves, ReportTheTrueResidualOfSquareTallAndWideSystems) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    for (const auto [rows, cols] : {std::array<Index, 2>{1, 1}, {37, 37}, {41, 7}, {7, 41}, {3, 0}}) {
      SCOPED_TRACE(std::to_string(rows) + " × " + std::to_string(cols));
      const Reference a = random_reference(rows, cols, is_complex<T>, 1) + Exact(8) * identity(rows, cols);
      const Reference b = random_reference(rows, 3, is_complex<T>, 2);
      const auto [reports, x] = solve<T>(context, a, b);
      ASSERT_EQ(reports.size(), 3);
      for (Index j = 0; j < b.cols; ++j) {
        const Reference r = column_of(b - a * x, j);
        EXPECT_TRUE(reports[j].converged());
        EXPECT_EQ(reports[j].iterations, 1);
        EXPECT_EQ(reports[j].method, Method::preonly);
        EXPECT_EQ(reports[j].preconditioner, rows == cols ? Preconditioner::lu : Preconditioner::qr);
        EXPECT_EQ(reports[j].device, context.device());
        EXPECT_NEAR(reports[j].relative_residual, norm(r) / norm(column_of(b, j)), 10 * roundoff<T>);
        EXPECT_LE(norm(formed(a, Form::adjoint) * r), 10 * roundoff<T> * norm(a) * norm(b));
      }
    }
  });
}

TYPED_TEST(DirectSolves, NameTheColumnOfASingularMatrix) {
  on_every_device([](const Context& context) {
    for (const char* options : {"-pc_type lu", "-pc_type qr"}) {
      const Reference a = from_rows({{1, 2, 0}, {2, 4, 1}, {4, 8, 3}});
      const auto [reports, x] = solve<TypeParam>(context, a, from_rows({{1}, {2}, {4}}), options);
      EXPECT_EQ(reports[0].reason, StopReason::singular);
      EXPECT_THAT(reports[0].detail, HasSubstr("column 1"));
      EXPECT_EQ(reports[0].relative_residual, 1);
      EXPECT_TRUE(is_near(x, {3, 1}, 0));
    }
  });
}

TEST(DirectSolve, JudgesEachColumnOnItsOwn) {
  on_every_device([](const Context& context) {
    const double nan = not_a_number<double>();
    const auto [reports, x] =
        solve(context, from_rows({{1e-10, 0}, {0, 2}}), from_rows({{1, 0, nan, 1e300, 2}, {2, 0, 1, 1, 4}}));
    for (const Index j : {0, 1, 4}) EXPECT_TRUE(reports[j].converged()) << j;
    for (const Index j : {2, 3}) EXPECT_EQ(reports[j].reason, StopReason::not_finite) << j;
    EXPECT_TRUE(is_near(column_of(x, 1), {2, 1}, 0));
    EXPECT_TRUE(is_near(column_of(x, 4), from_rows({{2e10}, {2}}), 1e-4));
    EXPECT_EQ(solve(context, from_rows({{nan}}), from_rows({{0}})).reports[0].reason, StopReason::not_finite);
  });
}

TEST(DirectSolve, RefinesWhatTheGrowthOfThePivotsSpoiled) {
  // Wilkinson's matrix, whose last column doubles at each step of the elimination.
  constexpr Index n = 40;
  const Reference a = tabulate(n, n, [](Index i, Index j) {
    return i == j || j == n - 1 ? 1 : i > j ? -0.99 : 0;
  });
  const Reference b = random_reference(n, 1, false, 1);
  on_every_device([&](const Context& context) {
    const auto [reports, x] = solve(context, a, b, "-ksp_rtol 1e-10");
    EXPECT_TRUE(reports[0].converged());
    EXPECT_GT(reports[0].iterations, 1);
    EXPECT_LE(norm(b - a * x), 1e-10 * norm(b));
    EXPECT_EQ(solve(context, a, b, "-ksp_rtol 1e-10 -ksp_max_it 1").reports[0].reason,
              StopReason::iteration_limit);
  });
}

TEST(DirectSolve, IsNoSuccessIfTheFactorsExistButTheResidualIsLarge) {
  const Reference hilbert =
      tabulate(11, 11, [](Index i, Index j) { return 1.0 / static_cast<double>(i + j + 1); });
  on_every_device([&](const Context& context) {
    const Report report = solve(context, hilbert, random_reference(11, 1, false, 1)).reports[0];
    EXPECT_EQ(report.reason, StopReason::stagnated);
    EXPECT_GT(report.relative_residual, 1e-8);
  });
}

TEST(DirectSolve, TheLeastSquaresTestNeitherOverflowsNorUnderflows) {
  on_every_device([](const Context& context) {
    for (const Exact scale : {1e200L, 1e-200L}) {
      const Reference a = scale * random_reference(30, 8, false, 1);
      const Reference b = scale * random_reference(30, 1, false, 2);
      EXPECT_TRUE(solve(context, a, b).reports[0].converged());
      // No x meets this tolerance, so only a true estimate of its error makes it a success.
      const Report at_rounding = solve(context, a, b, "-ksp_rtol 1e-30").reports[0];
      EXPECT_TRUE(at_rounding.converged());
      EXPECT_LT(at_rounding.estimated_error.value_or(1), 1e-12);
    }
  });
}

TEST(DirectSolve, StartsFromAGuess) {
  on_every_device([](const Context& context) {
    auto x = matrix_of<double>(context, from_rows({{1, 5, 5}, {3, 5, 5}}));
    const auto reports = direct_solve(matrix_of<double>(context, from_rows({{1, 2}, {0, 4}})),
                                      matrix_of<double>(context, from_rows({{7, 7, 0}, {12, 12, 0}})), x,
                                      {.use_initial_guess = true});
    EXPECT_EQ(reports[0].iterations, 0);
    EXPECT_EQ(reports[1].iterations, 1);
    EXPECT_TRUE(is_near(reference_of(x), from_rows({{1, 1, 0}, {3, 3, 0}}), 0));
  });
}

TEST(DirectSolve, RunsOnTheCpuIfAnOperandIsBound) {
  on_accelerators([](const Context& context) {
    const auto a = matrix_of<double>(context, from_rows({{1, 2}, {0, 4}}));
    const Vector<double> b(context, std::vector{7.0, 12.0});
    Vector<double> x(context, 2);
    x.bind_to_cpu();
    const Tally tally(context);
    EXPECT_EQ(direct_solve(a, b, x).device, Device::cpu);
    EXPECT_DOUBLE_EQ(x.to_host()[0], 1);
    EXPECT_DOUBLE_EQ(x.to_host()[1], 3);
    EXPECT_EQ(tally.allocations(), 0);
  });
}

TEST(DirectSolve, RefusesBadOperandsAndOptionsBeforeAnythingChanges) {
  on_every_device([](const Context& context) {
    const Reference values = from_rows({{1, 2}, {0, 4}});
    auto a = matrix_of<double>(context, values);
    auto b = matrix_of<double>(context, values);
    DenseMatrix<double> narrow(context, 2, 1);
    EXPECT_THROW((void)direct_solve(a, b, b), AccessError);
    EXPECT_THROW((void)direct_solve(a, b, a), AccessError);
    EXPECT_THROW((void)direct_solve(a, b, narrow), InputError);
    EXPECT_THROW((void)direct_solve(a, a, b, {.method = Method::cg}), InputError);
    EXPECT_THROW((void)direct_solve(a, a, b, {.preconditioner = Preconditioner::jacobi}), InputError);
    EXPECT_THROW((void)direct_solve(a, a, b, {.relative_tolerance = -1}), InputError);
    EXPECT_TRUE(is_near(reference_of(a), values, 0));
    EXPECT_TRUE(is_near(reference_of(b), values, 0));
  });
}

}  // namespace
}  // namespace resolvent::testing
