// Random entries in an interval, and duplicates without the values.

#include <gmock/gmock.h>

#include "resolvent/dense_matrix.hpp"
#include "support/devices.hpp"
#include "support/scalars.hpp"
#include "vector/refusal.hpp"

namespace resolvent::testing {
namespace {

template <class T>
class NewValues : public ::testing::Test {};
TYPED_TEST_SUITE(NewValues, Scalars);

TYPED_TEST(NewValues, InAnIntervalAreTheUnitOnesMappedWithTheSameBitsEverywhere) {
  using T = TypeParam;
  const T low = scalar<T>(-3, 0.1);
  const T high = scalar<T>(7, 0.3);
  Vector<T> on_cpu(Context::cpu(), 600);
  on_cpu.set_random(5);
  const std::vector<T> unit = on_cpu.to_host();
  on_cpu.set_random(5, low, high);
  const std::vector<T> expected = on_cpu.to_host();
  for (std::size_t i = 0; i < unit.size(); ++i) {
    const Exact width = exact(high) - exact(low);
    const Exact step(std::real(unit[i]) * width.real(), std::imag(unit[i]) * width.imag());
    ASSERT_LE(std::abs(exact(expected[i]) - exact(low) - step), 10 * roundoff<T>);
  }
  on_every_device([&](const Context& context) {
    Vector<T> x(context, 600);
    x.set_random(5, low, high);
    EXPECT_EQ(x.to_host(), expected);
    DenseMatrix<T> a(context, 200, 3, 205);
    a.set_random(5, low, high);
    EXPECT_EQ(a.column(2).to_host(), std::vector(expected.begin() + 400, expected.end()));
  });
}

TYPED_TEST(NewValues, StayInsideNarrowAndWideIntervalsAndBadOnesAreRefused) {
  using T = TypeParam;
  using R = Real<T>;
  on_every_device([](const Context& context) {
    Vector<T> x(context, 300);
    constexpr R greatest = std::numeric_limits<R>::max();
    x.set_random(1, -greatest, greatest);
    EXPECT_THAT(x.min().value, ::testing::AllOf(::testing::Ge(-greatest), ::testing::Lt(-greatest / 2)));
    EXPECT_THAT(x.max().value, ::testing::AllOf(::testing::Lt(greatest), ::testing::Gt(greatest / 2)));
    const R third = R{1} / 3;
    for (const R high : {third, std::nextafter(third, R{1})}) {
      x.set_random(1, third, high);
      EXPECT_THAT(x.to_host(), ::testing::Each(T{third}));
    }
    EXPECT_THAT(refusal<InputError>([&] { x.set_random(1, 2, 1); }), ::testing::EndsWith("but are 2 and 1"));
    EXPECT_THROW(x.set_random(1, not_a_number<T>(), 1), InputError);
    EXPECT_THROW(x.set_random(1, 0, std::numeric_limits<R>::infinity()), InputError);
    EXPECT_THROW(DenseMatrix<T>(context, 1, 1).set_random(1, 2, 1), InputError);
    if constexpr (is_complex<T>) {
      EXPECT_THROW(x.set_random(1, {0, 1}, {1, 0}), InputError);
    }
    EXPECT_THAT(x.to_host(), ::testing::Each(T{third}));
  });
}

TYPED_TEST(NewValues, OfADuplicateWithoutValuesAreZerosThatCostNothing) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    DenseMatrix<T> a(context, 3, 2, 5);
    a.set(1);
    a.bind_to_cpu();
    const Tally tally(context);
    const Vector<T> x = a.column(1).duplicate(without_values);
    const DenseMatrix<T> b = a.duplicate(without_values, Form::adjoint);
    EXPECT_EQ(tally.downloads() + tally.allocations() + tally.waits(), 0);
    EXPECT_TRUE(x.bound_to_cpu() && b.bound_to_cpu());
    EXPECT_EQ(x.to_host(), std::vector<T>(3));
    EXPECT_EQ(b.column(2).to_host(), std::vector<T>(2));
    EXPECT_EQ(a.norm_1(), 3);
  });
}

}  // namespace
}  // namespace resolvent::testing
