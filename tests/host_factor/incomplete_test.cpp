#include "factor/incomplete/fill.hpp"
#include "factor/incomplete/threshold.hpp"
#include "ordering/graph.hpp"
#include "reference.hpp"

namespace resolvent::testing {
namespace {

HostPattern unsymmetric_pattern() { return canonical(scattered(40, 40, 1, 5, 12)); }

TEST(FillPattern, MatchesDenseLevels) {
  for (const HostPattern& pattern : {HostPattern{}, canonical(stencil(7, 6)), unsymmetric_pattern()}) {
    for (const Order& order : {natural_order(pattern.rows()), shuffled_order(pattern.rows())}) {
      for (const int levels : {0, 1, 2, 5, std::numeric_limits<int>::max()}) {
        const Pattern filled = fill_pattern(view(pattern), order, levels);
        const HostPattern expected = dense_fill_pattern(pattern, order, levels);
        EXPECT_EQ(filled.offsets, expected.offsets) << levels;
        EXPECT_EQ(filled.columns, expected.columns) << levels;
      }
    }
  }
}

TEST(FillPattern, RefusesBadArguments) {
  const HostPattern pattern = canonical(stencil(3, 1));
  expect_input_error([&] { fill_pattern(view(pattern), {0, 1, 2}, -1); }, "levels");
  expect_input_error([&] { fill_pattern(view(pattern), {0, 1}, 1); }, "2 entries");
  expect_input_error([&] { fill_pattern(view(pattern), {0, 1, 3}, 1); }, "row 3");
  expect_input_error([&] { fill_pattern(view(pattern), {1, 0, 1}, 1); }, "row 1 twice");
}

template <class T>
class Threshold : public ::testing::Test {
 protected:
  static Factors<T> factor(const HostMatrix<T>& a, const Order& order, double drop_tolerance = 0,
                           Index max_row_fill = -1) {
    return threshold_factors<T>(view(a), a.values, order, drop_tolerance, max_row_fill);
  }

  /// Random, so that no two entries tie, with a large diagonal.
  static HostMatrix<T> problem() {
    HostMatrix<T> a = with_random_values<T>(unsymmetric_pattern());
    a.for_each_entry([&](Index row, Index k) {
      if (a.columns[k] == row) a.values[k] += scalar<T>(4);
    });
    return a;
  }
};
TYPED_TEST_SUITE(Threshold, Scalars);

TYPED_TEST(Threshold, IsExactWithNothingDropped) {
  for (const auto& a : {HostMatrix<TypeParam>{}, this->problem()}) {
    const Order order = shuffled_order(a.rows());
    const auto factors = this->factor(a, order);
    EXPECT_EQ(factors.order, order);

    expect_exact_factors(a, factors);
  }
}

TYPED_TEST(Threshold, DropsWhatDenseCodeDrops) {
  const auto a = this->problem();
  const Order order = shuffled_order(a.rows());
  const std::size_t complete = this->factor(a, order).values.size();
  for (const auto& [tolerance, fill] : {std::pair{0.02, -1}, {0.0, 0}, {0.001, 2}, {10.0, 3}}) {
    const auto factors = this->factor(a, order, tolerance, fill);
    EXPECT_LT(factors.values.size(), complete);
    expect_canonical(factors.pattern.view());
    const Dense found = to_dense(factors.pattern.view(), factors.values);
    const Dense expected = dense_threshold_factors(to_dense(view(a), a.values), order, tolerance, fill);
    for (Index i = 0; i < a.rows(); ++i) {
      for (Index j = 0; j < a.rows(); ++j) {
        ASSERT_LE(std::abs(found[i][j] - expected[i][j]), 32 * roundoff<TypeParam>) << i << ", " << j;
      }
    }
  }
}

TYPED_TEST(Threshold, DoesNotDependOnScale) {
  const auto a = this->problem();
  const Order order = shuffled_order(a.rows());
  const Pattern unscaled = this->factor(a, order, 0.02, 2).pattern;
  // The squares of these overflow and underflow.
  const int exponent = std::numeric_limits<Real<TypeParam>>::max_exponent * 3 / 4;
  for (const double scale : {std::ldexp(1.0, exponent), std::ldexp(1.0, -exponent)}) {
    auto scaled = a;
    for (TypeParam& value : scaled.values) value *= scalar<TypeParam>(scale);
    EXPECT_EQ(this->factor(scaled, order, 0.02, 2).pattern.columns, unscaled.columns);
  }
}

TYPED_TEST(Threshold, NamesTheRowOfABadPivot) {
  using T = TypeParam;
  const auto expect = [&](const std::vector<std::vector<double>>& rows, Cause cause, Index row) {
    expect_refusal([&] { this->factor(square_matrix<T>(rows), {2, 0, 1}); }, cause, row);
  };
  const double nearly_one = 1 + roundoff<T>;
  const double huge = std::numeric_limits<Real<T>>::max();
  expect({{1, 0, 0}, {0, 1, 1}, {0, 1, 0}}, Cause::zero_pivot, 2);
  expect({{1, 0, 1}, {0, 1, 0}, {1, 0, 1}}, Cause::zero_pivot, 0);
  expect({{nearly_one, 0, 1}, {0, 1, 0}, {1, 0, 1}}, Cause::zero_pivot, 0);
  expect({{1, 0, huge}, {0, 1, 0}, {huge, 0, 1}}, Cause::not_finite, 0);
  expect({{1, 0, 0}, {NAN, 1, 0}, {0, 0, 1}}, Cause::not_finite, 1);
}

TEST(ThresholdPivoting, ExchangesASmallPivotForTheLargestInItsRow) {
  const auto a = square_matrix<double>({{0.01, 1, 4}, {1, 2, 0}, {3, 0, 1}});
  const Factors<double> factors = threshold_factors<double>(view(a), a.values, {0, 1, 2}, 0, -1, {}, 0.1);
  EXPECT_EQ(factors.order, (Order{2, 1, 0}));
  EXPECT_EQ(factors.origins, (Order{2, 1, 0}));
  EXPECT_EQ(factors.values.back(), 4);
}

TEST(ThresholdArguments, AreChecked) {
  const auto a = square_matrix<double>({{2}});
  for (const double tolerance : {-1.0, not_a_number<double>()}) {
    expect_input_error([&] { threshold_factors<double>(view(a), a.values, {0}, tolerance, 0); },
                       "drop tolerance");
  }
  expect_input_error([&] { threshold_factors<double>(view(a), {}, {0}, 0, 0); }, "0 values");
}

}  // namespace
}  // namespace resolvent::testing
