#include "factor/direct/complete.hpp"

#include <malloc.h>

#include "ordering/orderings.hpp"
#include "reference.hpp"

namespace resolvent::testing {
namespace {

template <class T>
class Complete : public ::testing::Test {
 protected:
  using Kind = typename CompleteFactoriser<T>::Kind;

  static Factors<T> lu(const HostMatrix<T>& a, const Order& order = {}) {
    return CompleteFactoriser<T>(Kind::lu, view(a), order).factor(a.values);
  }
  static Factors<T> cholesky(const HostMatrix<T>& a, const Order& order = {}) {
    return CompleteFactoriser<T>(Kind::cholesky, view(a), order).factor(a.values);
  }
  static HostMatrix<T> definite() {
    return dominant_matrix<T>(canonical(stencil(7, 6)), Symmetry::hermitian);
  }
};
TYPED_TEST_SUITE(Complete, Scalars);

TYPED_TEST(Complete, LuPivotsPastZerosOnTheDiagonal) {
  auto a = with_random_values<TypeParam>(canonical(blocked(canonical(scattered(16, 16, 2, 4, 8)), 3, 3)));
  a.for_each_entry([&](Index row, Index k) {
    // Rows of very different sizes show a scale that was not undone.
    a.values[k] *= scalar<TypeParam>(a.columns[k] == row && row % 3 == 0 ? 0 : std::pow(100.0, row % 5));
  });
  for (const Order& order : {Order{}, shuffled_order(a.rows())}) {
    const auto factors = this->lu(a, order);
    expect_exact_factors(a, factors);
    EXPECT_FALSE(factors.pivot_rows.empty());
    EXPECT_TRUE(order.empty() || factors.order == order);
    EXPECT_EQ(std::ranges::count(factors.values, TypeParam{}), 0);
  }
}

TYPED_TEST(Complete, LuDoesNotPivotADominantMatrix) {
  const auto a = this->definite();
  const auto factors = this->lu(a);
  expect_exact_factors(a, factors);
  EXPECT_TRUE(factors.pivot_rows.empty());
  EXPECT_EQ(factors.order, approximate_minimum_degree(view(a)));
}

TYPED_TEST(Complete, LuGrowsBeyondItsFirstGuessAtTheFill) {
  // Eliminating the hub of a star first fills everything. With more rows, the hub's would count as dense.
  const int size = 100;
  const Order order = shuffled_order(size);
  std::vector<std::vector<LocalIndex>> rows(size, {order[0]});
  rows[order[0]] = order;
  const auto a = dominant_matrix<TypeParam>(canonical(from_rows(size, rows)), Symmetry::none);
  const auto factors = this->lu(a, order);
  EXPECT_EQ(factors.values.size(), size * size);
  expect_exact_factors(a, factors);
}

TYPED_TEST(Complete, CholeskyReadsTheLowerTriangleOfEitherSign) {
  for (const double sign : {1, -1}) {
    auto a = this->definite();
    for (TypeParam& value : a.values) value *= scalar<TypeParam>(sign);
    auto lower = a;
    a.for_each_entry([&](Index row, Index k) {
      if (a.columns[k] > row) lower.values[k] = not_a_number<TypeParam>();
    });
    for (const Order& order : {Order{}, shuffled_order(a.rows())}) {
      const auto factors = this->cholesky(lower, order);
      expect_exact_factors(a, factors);
      EXPECT_TRUE(factors.pivot_rows.empty());
      EXPECT_EQ(factors.order, order.empty() ? approximate_minimum_degree(view(a)) : order);
    }
  }
}

TYPED_TEST(Complete, TakesTheSmallestMatrices) {
  using T = TypeParam;
  for (const auto& a : {HostMatrix<T>{}, square_matrix<T>({{3}}), square_matrix<T>({{3, 0}, {0, 5}})}) {
    expect_exact_factors(a, this->lu(a));
    expect_exact_factors(a, this->cholesky(a));
  }
}

TYPED_TEST(Complete, FactorsAgainAfterNewValuesOrAFailure) {
  const auto a = this->definite();
  auto tripled = a;
  for (TypeParam& value : tripled.values) value *= scalar<TypeParam>(3);
  for (const auto kind : {TestFixture::Kind::lu, TestFixture::Kind::cholesky}) {
    CompleteFactoriser<TypeParam> factoriser(kind, view(a), {});
    const auto first = factoriser.factor(a.values);
    expect_exact_factors(tripled, factoriser.factor(tripled.values));
    EXPECT_THROW(factoriser.factor(std::vector<TypeParam>(a.entries())), FactorisationError);
    EXPECT_EQ(factoriser.factor(a.values).values, first.values);
  }
}

TYPED_TEST(Complete, LuNamesWhereItFails) {
  const auto expect = [&](const std::vector<std::vector<double>>& rows, Cause cause, Index index) {
    expect_refusal([&] { this->lu(square_matrix<TypeParam>(rows), {2, 0, 1}); }, cause, index);
  };
  const double huge = std::numeric_limits<Real<TypeParam>>::max();
  expect({{0, 0, 0}, {0, 0, 0}, {0, 0, 0}}, Cause::zero_pivot, 2);
  expect({{0, 1, 1}, {0, 1, 0}, {0, 0, 1}}, Cause::zero_pivot, 0);
  expect({{1, 1, 1}, {0, 0, 0}, {0, 1, 1}}, Cause::zero_pivot, 1);
  expect({{2, 0, 4}, {0, 1, 0}, {1, 0, 2}}, Cause::zero_pivot, 0);
  expect({{1, 0, 0}, {INFINITY, 1, 0}, {0, 0, 1}}, Cause::not_finite, 1);
  expect({{huge, 0, huge}, {0, 1, 0}, {-huge, 0, huge}}, Cause::not_finite, 0);
}

TYPED_TEST(Complete, LuRefusesAStructurallySingularMatrix) {
  // Ten rows have their only nonzeros in two columns.
  auto a = with_random_values<TypeParam>(canonical(blocked(stencil(1, 1), 12, 12)));
  a.for_each_entry([&](Index row, Index k) {
    if (row >= 2 && a.columns[k] >= 2) a.values[k] = 0;
  });
  Order order = shuffled_order(12);
  std::stable_partition(order.begin(), order.end(), [](LocalIndex column) { return column >= 2; });
  expect_refusal([&] { this->lu(a, order); }, Cause::zero_pivot, order[2]);
}

TYPED_TEST(Complete, CholeskyNamesWhereItFails) {
  const auto expect = [&](const std::vector<std::vector<double>>& rows, Cause cause, Index row) {
    expect_refusal([&] { this->cholesky(square_matrix<TypeParam>(rows), {2, 0, 1}); }, cause, row);
  };
  expect({{1, 0, 0}, {0, 1, 1}, {0, 1, 0}}, Cause::zero_pivot, 2);
  expect({{1, 0, 1}, {0, 1, 0}, {1, 0, 1}}, Cause::zero_pivot, 0);
  expect({{1, 0, 2}, {0, 1, 0}, {2, 0, 1}}, Cause::not_positive_definite, 0);
  expect({{1, 0, 0}, {NAN, 1, 0}, {0, 0, 1}}, Cause::not_finite, 1);
}

using Factoriser = CompleteFactoriser<double>;

TEST(CompleteFactoriser, HoldsNoMoreMemoryAfterManyCalls) {
  const auto a = dominant_matrix<double>(canonical(stencil(30, 30)), Symmetry::hermitian);
  const auto bytes_in_use = [] { return static_cast<Index>(mallinfo2().uordblks + mallinfo2().hblkhd); };
  for (const auto kind : {Factoriser::Kind::lu, Factoriser::Kind::cholesky}) {
    Factoriser factoriser(kind, view(a), {});
    const Index entries = std::ssize(factoriser.factor(a.values).values);
    const Index before = bytes_in_use();
    for (int call = 0; call < 20; ++call) factoriser.factor(a.values);
    // The allocator's caches count as in use, so a byte for each entry of one result is allowed.
    EXPECT_LT(bytes_in_use() - before, entries);
  }
}

TEST(CompleteFactoriser, RefusesBadArguments) {
  const auto a = square_matrix<double>({{2, 1}, {1, 2}});
  for (const auto kind : {Factoriser::Kind::lu, Factoriser::Kind::cholesky}) {
    expect_input_error([&] { return Factoriser(kind, view(a), {1, 1}); }, "row 1 twice");
    expect_input_error([&] { Factoriser(kind, view(a), {}).factor({}); }, "0 values");
  }
}

}  // namespace
}  // namespace resolvent::testing
