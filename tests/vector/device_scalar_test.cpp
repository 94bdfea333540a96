#include "resolvent/device_scalar.hpp"

#include <gmock/gmock.h>

#include "backend/simulated/simulated_backend.hpp"
#include "support/devices.hpp"
#include "support/placement.hpp"
#include "support/scalars.hpp"
#include "vector/refusal.hpp"

namespace resolvent::testing {
namespace {

template <class T>
class DeviceScalars : public ::testing::Test {};
TYPED_TEST_SUITE(DeviceScalars, Scalars);

template <class T>
Exact naive_dot(const std::vector<T>& x, const std::vector<T>& y, bool conjugates = true) {
  Exact sum = 0;
  for (std::size_t i = 0; i < x.size(); ++i)
    sum += (conjugates ? std::conj(exact(x[i])) : exact(x[i])) * exact(y[i]);
  return sum;
}

template <class T>
void expect_close(T found, Exact expected, long double size) {
  ASSERT_LE(std::abs(exact(found) - expected), 8 * roundoff<T> * size) << found << " is not " << expected;
}

template <class T>
DeviceScalar<T> device_scalar(const Context& context, T value) {
  DeviceScalar<T> made(context);
  made.set(value);
  return made;
}

TYPED_TEST(DeviceScalars, ReceiveEveryMeasureWithNoWait) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    for (const Index n : {0, 1, 20'001}) {
      const std::vector<T> a = random_values<T>(n, 1);
      const std::vector<T> b = random_values<T>(n, 2);
      const Vector<T> x = placed(context, a, Placement::device);
      const Vector<T> y = placed(context, b, Placement::device);
      Vector<T> all = placed(context, std::vector<T>(8, not_a_number<T>()), Placement::device);
      std::vector<DeviceScalar<T>> results;
      for (Index k = 0; k < all.size(); ++k) results.emplace_back(all.view(k, 1));

      const Tally tally(context);
      x.sum(results[0]);
      x.norm(results[1]);
      x.norm_1(results[2]);
      x.norm_infinity(results[3]);
      dot(x, y, results[4]);
      dot_unconjugated(x, y, results[5]);
      dot_and_norm(x, y, results[6], results[7]);
      EXPECT_EQ(tally.waits() + tally.downloads() + tally.uploads(), 0);

      long double moduli = 0;
      long double largest = 0;
      for (const T value : a) {
        moduli += std::abs(exact(value));
        largest = std::max(largest, std::abs(exact(value)));
      }
      const std::vector<Exact> expected{naive_dot(a, std::vector<T>(n, 1), false),
                                        std::sqrt(naive_dot(a, a)),
                                        moduli,
                                        largest,
                                        naive_dot(a, b),
                                        naive_dot(a, b, false),
                                        naive_dot(a, b),
                                        std::sqrt(naive_dot(b, b))};
      for (Index k = 0; k < all.size(); ++k) {
        SCOPED_TRACE(k);
        expect_close(results[k].value(), expected[k], std::abs(expected[k]) + std::sqrt(n));
      }
    }
  });
}

TYPED_TEST(DeviceScalars, NormsKeepTheirRangeAndTheirNans) {
  using T = TypeParam;
  using Limits = std::numeric_limits<Real<T>>;
  on_every_device([](const Context& context) {
    DeviceScalar<T> norm(context);
    for (const Real<T> unit : {Limits::max() / 8, Limits::min()}) {
      Vector<T> x(context, std::vector<T>{3 * unit, 4 * unit});
      x.norm(norm);
      expect_close(norm.value(), 5.0L * unit, 5.0L * unit);
    }
    const Vector<T> x(context, std::vector<T>{1, not_a_number<T>(), 2});
    x.norm(norm);
    EXPECT_TRUE(std::isnan(std::real(norm.value())));
    x.norm_infinity(norm);
    EXPECT_TRUE(std::isnan(std::real(norm.value())));
  });
}

TYPED_TEST(DeviceScalars, ServeAsCoefficients) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    constexpr Index n = 3001;
    const std::vector<T> u = random_values<T>(n, 1);
    const std::vector<T> v = random_values<T>(n, 2);
    const Vector<T> x = placed(context, u, Placement::device);
    const DeviceScalar<T> a = device_scalar(context, scalar<T>(1.5, -2));
    const DeviceScalar<T> b = device_scalar(context, scalar<T>(-0.75, 1));
    const auto expect_update = [&](Exact alpha, Exact beta, const std::function<void(Vector<T>&)>& update) {
      Vector<T> y = placed(context, v, Placement::device);
      const Tally tally(context);
      update(y);
      EXPECT_EQ(tally.waits() + tally.allocations(), 0);
      const std::vector<T> found = y.to_host();
      for (Index i = 0; i < n; ++i) expect_close(found[i], alpha * exact(u[i]) + beta * exact(v[i]), 8);
    };
    const Exact p = exact(a.value());
    const Exact q = exact(b.value());
    expect_update(0, 1.0L / p, [&](auto& y) { y.scale(1 / a); });
    expect_update(-p / q, 1, [&](auto& y) { y.axpy(-a / b, x); });
    expect_update(0, 1.0L + p, [&](auto& y) { y.axpy(a, y); });
    expect_update(1, p / q, [&](auto& y) { y.aypx(a / b, x); });
    expect_update(2.0L * p, -q / p, [&](auto& y) { y.axpby(2 * a, x, -(b / a)); });
    expect_update(3, q, [&](auto& y) { y.axpby(DeviceCoefficient<T>(3), x, b); });
    expect_update(1, q, [&](auto& y) { y.waxpy(b, y, x); });
  });
}

TYPED_TEST(DeviceScalars, ThatAreZeroStopNansFromSpreading) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    const DeviceScalar<T> zero(context);
    const std::vector<T> values{1, 2};
    const Vector<T> bad(context, std::vector<T>(2, not_a_number<T>()));
    Vector<T> y(context, values);
    y.axpy(zero, bad);
    y.multi_axpy(zero, std::span(&bad, 1));
    EXPECT_EQ(y.to_host(), values);
    Vector<T> z = bad.duplicate();
    z.aypx(zero, y);
    EXPECT_EQ(z.to_host(), values);
    z.copy_from(bad);
    z.scale(zero);
    EXPECT_EQ(z.to_host(), std::vector<T>(2));
  });
}

TYPED_TEST(DeviceScalars, CarryAProjectionOntoManyVectors) {
  using T = TypeParam;
  on_every_device([](const Context& context) {
    constexpr Index n = 600;
    for (const int count : {0, 1, 3, 7, 17, 35}) {
      std::vector<Vector<T>> xs;
      xs.reserve(count);
      for (int k = 0; k < count; ++k)
        xs.push_back(placed(context, random_values<T>(n, k + 1), Placement::device));
      const std::vector<T> start = random_values<T>(n, 99);
      Vector<T> y = placed(context, start, Placement::device);
      Vector<T> dots(context, count + 1);
      const Tally tally(context);
      multi_dot(xs, y, dots.view(1, count));
      y.multi_axpy(dots.view(1, count), xs, -0.5);
      EXPECT_EQ(tally.waits(), 0);

      std::vector<Exact> expected(start.begin(), start.end());
      for (int k = 0; k < count; ++k) {
        const std::vector<T> x = xs[k].to_host();
        const Exact h = naive_dot(x, start);
        expect_close(dots.to_host()[k + 1], h, 30);
        for (Index i = 0; i < n; ++i) expected[i] -= 0.5L * h * exact(x[i]);
      }
      const std::vector<T> found = y.to_host();
      for (Index i = 0; i < n; ++i) expect_close(found[i], expected[i], 10 * count);
    }
  });
}

TEST(DeviceScalarMethods, ConjugateGradientsNeverWait) {
  on_every_device([](const Context& context) {
    const Vector<double> diagonal = placed<double>(context, {1, 2, 4, 8}, Placement::device);
    Vector<double> x(context, 4);
    Vector<double> r(context, 4);
    Vector<double> p(context, 4);
    Vector<double> q(context, 4);
    DeviceScalar<double> rho(context);
    DeviceScalar<double> next(context);
    DeviceScalar<double> curvature(context);
    const Tally tally(context);
    r.set(8);
    p.copy_from(r);
    dot(r, r, rho);
    for (int step = 0; step < 4; ++step) {
      q.pointwise_multiply(diagonal, p);
      dot(p, q, curvature);
      x.axpy(rho / curvature, p);
      r.axpy(-rho / curvature, q);
      dot(r, r, next);
      p.aypx(next / rho, r);
      std::swap(rho, next);
    }
    EXPECT_EQ(tally.waits(), 0);
    EXPECT_THAT(x.to_host(),
                ::testing::Pointwise(::testing::DoubleNear(1e-12), std::vector{8.0, 4.0, 2.0, 1.0}));
  });
}

TEST(DeviceScalarMethods, FollowTheHostsWritesAndTheBinding) {
  on_every_device([](const Context& context) {
    Vector<double> x(context, std::vector{3.0, 4.0});
    DeviceScalar<double> s(context);
    const DeviceCoefficient<double> inverse = 1 / s;
    s.host_overwrite()[0] = 0.5;
    x.scale(inverse);
    x.bind_to_cpu();
    x.norm(s);
    x.axpy(s, x);
    EXPECT_EQ(s.value(), 10);
    EXPECT_EQ(x.to_host(), (std::vector{66.0, 88.0}));
  });
}

TEST(DeviceScalarMethods, RefuseBadOperandsAndChangeNothing) {
  const Context context = Context::simulated();
  Vector<double> x(context, std::vector{3.0, 4.0});
  DeviceScalar<double> s(Vector<double>(context, std::vector{7.0}));
  DeviceScalar<double> inside(x.view(0, 1));
  DeviceScalar<double> read_only(std::as_const(s).view(0, 1));
  DeviceScalar<double> foreign(Context::cpu());
  EXPECT_THROW(DeviceScalar<double>(x.view(0, 2)), InputError);
  EXPECT_THROW(s / s / s, InputError);
  EXPECT_THROW(x.norm(inside), AccessError);
  EXPECT_THROW(x.scale(1 / inside), AccessError);
  EXPECT_THROW(x.norm(read_only), AccessError);
  EXPECT_THROW(dot_and_norm(x, x, s, s), AccessError);
  EXPECT_THROW(dot(x, x.view(0, 1), s), InputError);
  EXPECT_THROW(x.axpy(s, x.view(0, 1)), InputError);
  EXPECT_THROW(x.multi_axpy(s, std::span(&x, 1)), AccessError);
  EXPECT_THAT(refusal<InputError>([&] { x.norm(foreign); }), ::testing::HasSubstr("the result must belong"));
  EXPECT_THAT(refusal<InputError>([&] { x.scale(foreign); }),
              ::testing::HasSubstr("a coefficient must belong"));
  EXPECT_EQ(refusal<InputError>([&] { multi_dot(std::span(&x, 1), x, x.duplicate()); }),
            "vector multi_dot: the length of the results is 2, but must be 1");
  static_cast<detail::SimulatedBackend&>(detail::backend_of(context)).fail_allocation_after(0);
  EXPECT_THROW(x.norm(s), OutOfMemoryError);
  EXPECT_EQ(s.value(), 7);
  EXPECT_EQ(x.to_host(), (std::vector{3.0, 4.0}));
}

}  // namespace
}  // namespace resolvent::testing
