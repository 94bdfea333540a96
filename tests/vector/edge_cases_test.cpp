#include <numeric>

#include "resolvent/vector.hpp"
#include "support/devices.hpp"
#include "support/placement.hpp"
#include "support/scalars.hpp"
#include "vector/refusal.hpp"

namespace resolvent::testing {
namespace {

using Complex = std::complex<double>;
constexpr double infinity = std::numeric_limits<double>::infinity();

/// More entries than the threads of any GPU take in one sweep.
constexpr Index long_size = 2'500'003;

template <class T>
class VectorEdges : public ::testing::Test {};
TYPED_TEST_SUITE(VectorEdges, Scalars);

TYPED_TEST(VectorEdges, TheLargestEntryIsFirstLastOrNegative) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    Vector<T> x(context, long_size);
    for (const Index where : {Index{0}, long_size / 3, long_size - 1}) {
      x.set(-2);
      x.view(where, 1).set(-1);
      EXPECT_EQ(x.max().value, -1);
      EXPECT_EQ(x.max().index, where);
      x.view(where, 1).set(-7);
      EXPECT_EQ(x.min().value, -7);
      EXPECT_EQ(x.min().index, where);
      EXPECT_EQ(x.norm_infinity(), 7);
      EXPECT_EQ(x.norm_1(), 2 * long_size + 5);
      EXPECT_EQ(x.sum(), T(-2 * long_size - 5));
      EXPECT_EQ(dot(x, x), T(4 * long_size + 45));
    }
  });
}

TYPED_TEST(VectorEdges, TiesGiveTheFirstIndex) {
  on_every_device([](const Context& context) {
    Vector<TypeParam> x(context, 40'000);
    for (const Index where : {39'999, 20'001, 777, 258}) x.view(where, 1).set(1);
    EXPECT_EQ(x.max().index, 258);
    EXPECT_EQ(x.min().index, 0);
    x.set(scalar<TypeParam>(-infinity));
    EXPECT_EQ(x.max().index, 0);
  });
}

TYPED_TEST(VectorEdges, NoMeasureHidesANan) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    for (const Index where : {0, 12'345, 39'997}) {
      Vector<T> x(context, 40'000);
      x.view(5, 1).set(scalar<T>(infinity));
      x.view(where, 1).set(scalar<T>(NAN, infinity));
      x.view(39'998, 1).set(not_a_number<T>());
      const Vector<T> one_nan = x.view(0, 39'998);
      for (const Real<T> value : {one_nan.norm(), one_nan.norm_1(), one_nan.norm_infinity(), x.min().value,
                                  x.max().value, one_nan.norms_1_and_2().one, one_nan.norms_1_and_2().two}) {
        EXPECT_TRUE(std::isnan(value));
      }
      EXPECT_EQ(x.min().index, where);
      EXPECT_EQ(x.max().index, where);
    }
  });
}

TYPED_TEST(VectorEdges, NormsSurviveHugeAndTinyEntries) {
  using T = TypeParam;
  const double huge = std::is_same_v<Real<T>, float> ? 1e30 : 1e200;
  on_every_device([&](const Context& context) {
    for (const double unit : {huge, 1 / huge}) {
      const double modulus = (is_complex<T> ? 5 : 3) * unit;
      const double tolerance = 4 * static_cast<double>(roundoff<T>);
      Vector<T> x(context, 10'000);
      x.set(scalar<T>(3 * unit, -4 * unit));
      for (const double two : {x.norm(), x.norms_1_and_2().two, dot_and_norm(x, x).norm}) {
        EXPECT_NEAR(two / modulus, 100, 100 * (tolerance + 1e-13));
      }
      EXPECT_NEAR(x.norm_1() / modulus, 10'000, 10'000 * (tolerance + 1e-13));
      EXPECT_NEAR(x.norm_infinity() / modulus, 1, tolerance);
      x.reciprocal();
      x.abs();
      EXPECT_NEAR(x.max().value * modulus, 1, tolerance);
    }
    const Vector<T> infinite(context, std::vector{T{1}, scalar<T>(-infinity)});
    for (const double norm : {infinite.norm(), infinite.norm_1(), infinite.norm_infinity()}) {
      EXPECT_EQ(norm, infinity);
    }
  });
}

TYPED_TEST(VectorEdges, ASeedGivesTheSameBitsEverywhere) {
  Vector<TypeParam> expected(Context::cpu(1), 50'001);
  expected.set_random(42);
  EXPECT_NEAR(std::real(expected.sum()) / 50'001, 0.5, 0.005);
  EXPECT_GE(expected.min().value, 0);
  EXPECT_LT(expected.max().value, 1);
  on_every_device([&](const Context& context) {
    Vector<TypeParam> x(context, expected.size());
    x.set_random(42);
    EXPECT_TRUE(x.to_host() == expected.to_host());

    // The next seed's sequence is unrelated.
    Vector<TypeParam> y(context, expected.size());
    y.set_random(43);
    for (auto* centred : {&x, &y}) centred->shift(scalar<TypeParam>(-0.5, -0.5));
    EXPECT_LT(std::abs(dot(x, y)), 0.02 * x.norm() * y.norm());
  });
}

TEST(VectorEdges, ComplexNormsUseTheModulusAndDotConjugatesItsFirstArgument) {
  on_every_device([](const Context& context) {
    const Vector<Complex> x(context, std::vector{Complex(3, 4)});
    const Vector<Complex> one(context, std::vector{Complex(1)});
    EXPECT_EQ(x.norm_1(), 5);
    EXPECT_EQ(x.norm(), 5);
    EXPECT_EQ(x.norm_infinity(), 5);
    EXPECT_EQ(dot(x, one), Complex(3, -4));
    EXPECT_EQ(dot(one, x), Complex(3, 4));
    EXPECT_EQ(dot_unconjugated(x, one), Complex(3, 4));
  });
}

TEST(VectorEdges, AZeroStaysZeroInAReciprocalButNotAsADivisor) {
  on_every_device([](const Context& context) {
    Vector<double> x(context, std::vector{0.0, -4.0});
    Vector<double> y(context, std::vector{1.0, 1.0});
    y.pointwise_divide(y, x);
    x.reciprocal();
    EXPECT_EQ(x.to_host(), (std::vector{0.0, -0.25}));
    EXPECT_EQ(y.to_host(), (std::vector{infinity, -0.25}));
  });
}

TEST(VectorEdges, AnInfinityInTheLastOfManyVectorsStaysAnInfinity) {
  on_every_device([](const Context& context) {
    std::vector<Vector<double>> xs;
    xs.reserve(5);
    for (int j = 0; j < 5; ++j) xs.emplace_back(context, std::vector{j < 4 ? 1.0 : infinity});
    Vector<double> y(context, 1);
    y.multi_axpy(std::vector(5, 2.0), xs);
    EXPECT_EQ(y.sum(), infinity);
  });
}

TEST(VectorEdges, ErrorsNameTheCause) {
  Vector<double> x(Context::cpu(), 6);
  EXPECT_EQ(refusal<InputError>([&] { x.axpy(1, x.view(0, 5)); }),
            "vector axpy: the length of x is 5, but must be 6");
  EXPECT_EQ(refusal<InputError>([&] { x.multi_axpy(std::vector{1.0}, {}); }),
            "vector multi_axpy: the number of coefficients is 1, but must be 0");
  EXPECT_EQ(refusal<InputError>([&] { x.view(4, 3); }), "a view of 3 entries from index 4 does not fit in 6");
  EXPECT_EQ(refusal<InputError>([&] { Vector<double>(x.context(), -1); }), "a size of -1 is negative");
}

TEST(VectorViews, OverwritingAPartOnOneSideLosesNothingOnTheOther) {
  on_every_device([](const Context& context) {
    for (const Placement placement : placements) {
      SCOPED_TRACE(to_string(placement));
      Vector<double> x(context, 6);
      std::vector expected = place(x, std::vector{1.0, 2.0, 3.0, 4.0, 5.0, 6.0}, placement);
      x.view(1, 2).set(expected[1] = expected[2] = 20);
      x.view(2, 4).view(2, 1).host_overwrite()[0] = expected[4] = 50;
      EXPECT_EQ(x.sum(), std::accumulate(expected.begin(), expected.end(), 0.0));
      EXPECT_EQ(x.to_host(), expected);
    }
  });
}

TEST(VectorViews, MayBeOperandsOfOneOperationAndOutliveTheirParent) {
  on_every_device([](const Context& context) {
    const Vector<double> middle = [&] {
      Vector<double> x(context, std::vector{1.0, 2.0, 3.0, 4.0, 5.0});
      x.view(0, 2).swap_values(x.view(3, 2));
      x.view(1, 2).axpy(10, x.view(3, 2));
      return x.view(1, 3);
    }();
    EXPECT_EQ(middle.to_host(), (std::vector{15.0, 23.0, 1.0}));
    EXPECT_EQ(middle.min().index, 2);
  });
}

}  // namespace
}  // namespace resolvent::testing
