#pragma once

#include <gtest/gtest.h>

#include <complex>
#include <limits>
#include <random>
#include <vector>

#include "resolvent/types.hpp"

namespace resolvent::testing {

using Scalars = ::testing::Types<float, double, std::complex<float>, std::complex<double>>;

/// What reference code computes in, whatever the scalar under test.
using Exact = std::complex<long double>;

template <class T>
inline constexpr bool is_complex = !std::is_floating_point_v<T>;

template <class T>
inline constexpr long double roundoff = std::numeric_limits<Real<T>>::epsilon();

template <class T>
Exact exact(T value) {
  return {std::real(value), std::imag(value)};
}

/// A real type drops the imaginary part.
template <class T>
T scalar(double re, double im = 0) {
  if constexpr (is_complex<T>) {
    return {static_cast<Real<T>>(re), static_cast<Real<T>>(im)};
  } else {
    return static_cast<T>(re);
  }
}

template <class T>
T not_a_number() {
  return scalar<T>(std::numeric_limits<double>::quiet_NaN());
}

/// Real and imaginary parts are uniform in [-1, 1).
template <class T>
std::vector<T> random_values(Index size, unsigned seed) {
  std::mt19937 generator(seed);
  std::uniform_real_distribution<double> part(-1, 1);
  std::vector<T> values(size);
  for (T& value : values) {
    const double re = part(generator);
    value = scalar<T>(re, part(generator));
  }
  return values;
}

}  // namespace resolvent::testing
