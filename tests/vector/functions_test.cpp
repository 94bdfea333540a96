// The entrywise functions, minima and maxima, against <complex> in long double.

#include <functional>

#include "support/devices.hpp"
#include "support/placement.hpp"
#include "support/scalars.hpp"
#include "vector/refusal.hpp"

namespace resolvent::testing {
namespace {

template <class T>
class VectorFunctions : public ::testing::Test {};
TYPED_TEST_SUITE(VectorFunctions, Scalars);

template <class T>
void expect_function(const std::vector<T>& values, const std::function<void(Vector<T>&)>& apply,
                     const std::function<Exact(Exact)>& reference, int roundings = 4) {
  on_every_device([&](const Context& context) {
    Vector<T> x = placed(context, values, Placement::device);
    const Tally tally(context);
    apply(x);
    EXPECT_EQ(tally.waits() + tally.allocations(), 0);
    const std::vector<T> found = x.to_host();
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Exact expected = reference(exact(values[i]));
      ASSERT_LE(std::abs(exact(found[i]) - expected), roundings * roundoff<T> * std::abs(expected))
          << values[i] << " gave " << found[i];
    }
  });
}

/// In all four quadrants if T is complex, and else positive.
template <class T>
std::vector<T> values_with_logarithms() {
  std::vector<T> values = random_values<T>(700, 1);
  for (T& value : values) value = T{3} * (is_complex<T> ? value : T{std::abs(value)});
  return values;
}

TYPED_TEST(VectorFunctions, MatchTheStandardLibrary) {
  using T = TypeParam;
  using V = Vector<T>;
  using Limits = std::numeric_limits<Real<T>>;
  expect_function<T>(random_values<T>(700, 2), &V::exp, [](Exact z) { return std::exp(z); });
  std::vector<T> values = values_with_logarithms<T>();
  for (const T p : {T{0}, T{1}, T{2}, T{-1}, T{-3}, T{5}, T{0.5}, scalar<T>(-1.25, 0.75)}) {
    SCOPED_TRACE(p);
    expect_function<T>(
        values, [&](V& x) { x.pow(p); }, [&](Exact z) { return std::pow(z, exact(p)); }, 16);
  }
  for (const double size : {Limits::max(), Limits::min(), Limits::denorm_min()})
    values.push_back(scalar<T>(size, -size));
  values.push_back(scalar<T>(1 + 8 * Limits::epsilon(), 3 * Limits::epsilon()));
  expect_function<T>(values, &V::log, [](Exact z) { return std::log(z); });
  expect_function<T>(values, &V::sqrt, [](Exact z) { return std::sqrt(z); });
}

TEST(ComplexFunctions, RespectTheCutAndAreExactWhereTheyCanBe) {
  using Z = std::complex<double>;
  using Values = std::vector<Z>;
  constexpr double inf = std::numeric_limits<double>::infinity();
  const double pi = std::acos(-1.0);
  expect_function<Z>(
      {{709.9, pi / 4}}, &Vector<Z>::exp, [](Exact z) { return std::exp(z); }, 8);
  on_every_device([&](const Context& context) {
    const auto after = [&](const Values& values, const std::function<void(Vector<Z>&)>& apply) {
      Vector<Z> x(context, values);
      apply(x);
      return x.to_host();
    };
    const auto power = [](Z p) { return [p](Vector<Z>& x) { x.pow(p); }; };
    EXPECT_EQ(after({{-4, 0.0}, {-4, -0.0}, 0, {3, 4}, -inf}, &Vector<Z>::sqrt),
              (Values{{0, 2}, {0, -2}, 0, {2, 1}, {0, inf}}));
    EXPECT_EQ(after({{-1, 0.0}, {-1, -0.0}, 0, 1}, &Vector<Z>::log), (Values{{0, pi}, {0, -pi}, -inf, 0}));
    EXPECT_EQ(after({0, 2000, -inf}, &Vector<Z>::exp), (Values{1, inf, 0}));
    EXPECT_EQ(after({{0, 1}, 0, -3}, power(2)), (Values{-1, 0, 9}));
    EXPECT_EQ(after({0, {2, 1}}, power(0)), (Values{1, 1}));
    EXPECT_EQ(after({0, {0, 2}}, power(-1)), (Values{inf, {0, -0.5}}));
    EXPECT_EQ(after({0}, power({0.5, 1})), (Values{0}));
    for (const auto function : {&Vector<Z>::exp, &Vector<Z>::log, &Vector<Z>::sqrt}) {
      for (const Z z : after({{std::nan(""), 1}, {1, std::nan("")}}, function))
        EXPECT_TRUE(std::isnan(z.real()));
    }
  });
}

TEST(RealFunctions, GiveNanOutsideTheirDomains) {
  on_every_device([](const Context& context) {
    Vector<double> x(context, std::vector{-1.0, -1.0, -8.0, -2.0, 0.0});
    x.view(0, 1).log();
    x.view(1, 1).sqrt();
    x.view(2, 1).pow(0.5);
    x.view(3, 1).pow(3);
    x.view(4, 1).log();
    const std::vector<double> found = x.to_host();
    for (int i = 0; i < 3; ++i) EXPECT_TRUE(std::isnan(found[i]));
    EXPECT_DOUBLE_EQ(found[3], -8);
    EXPECT_EQ(found[4], -std::numeric_limits<double>::infinity());
  });
}

TYPED_TEST(VectorFunctions, ChooseByRealPartAndKeepNans) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    constexpr Index n = 700;
    std::vector<T> a = random_values<T>(n, 1);
    std::vector<T> b = random_values<T>(n, 2);
    a[0] = b[1] = not_a_number<T>();
    b[2] = scalar<T>(std::real(a[2]), 5);
    const Vector<T> x(context, a);
    const Vector<T> y(context, b);
    Vector<T> least = x.duplicate();
    Vector<T> greatest = y.duplicate();
    Vector<T> largest(context, n);
    least.pointwise_min(least, y);
    greatest.pointwise_max(x, greatest);
    largest.pointwise_max_abs(x, y);
    EXPECT_EQ(refusal<InputError>([&] { least.pointwise_min(x, y.view(0, 2)); }),
              "vector pointwise_min: the length of y is 2, but must be 700");
    EXPECT_THROW(least.view(0, 2).pointwise_max(least.view(1, 2), y.view(0, 2)), AccessError);

    const std::array found{least.to_host(), greatest.to_host(), largest.to_host()};
    for (const auto& values : found)
      EXPECT_TRUE(std::isnan(std::real(values[0])) && std::isnan(std::real(values[1])));
    for (Index i = 2; i < n; ++i) {
      ASSERT_EQ(found[0][i], std::real(a[i]) <= std::real(b[i]) ? a[i] : b[i]);
      ASSERT_EQ(found[1][i], std::real(a[i]) >= std::real(b[i]) ? a[i] : b[i]);
      const long double size = std::max(std::abs(exact(a[i])), std::abs(exact(b[i])));
      ASSERT_LE(std::abs(exact(found[2][i]) - size), 2 * roundoff<T> * size);
    }
  });
}

}  // namespace
}  // namespace resolvent::testing
