#pragma once

// The elementary functions of a complex number, on their principal branches. std::complex's are not GPU code.
// The sign of a zero imaginary part picks the side of the cut along the negative reals.

#include "core/scalar.hpp"

namespace resolvent::detail::functions {

using Z = Complex<double>;

/// eˣ (cos y + i sin y)
RV_KERNEL Z complex_exp(Z z) {
  // Above this, eˣ may overflow where the parts do not, so it enters as two square roots.
  constexpr double splits_above = 700;
  const bool is_split = z.re > splits_above;
  const double size = std::exp(is_split ? z.re / 2 : z.re);
  const double rest = is_split ? size : 1;
  return {size * std::cos(z.im) * rest, z.im == 0 ? z.im : size * std::sin(z.im) * rest};
}

/// log |z| + i arg z. With a the larger part and b the smaller, log |z| = log a + ½ log(1 + (b/a)²), which
/// cannot overflow. Near the unit circle those terms cancel, and ½ log(1 + (a − 1)(a + 1) + b²) serves.
RV_KERNEL Z complex_log(Z z) {
  const bool is_steep = std::abs(z.re) < std::abs(z.im);
  const double a = std::abs(is_steep ? z.im : z.re);
  const double b = std::abs(is_steep ? z.re : z.im);
  const bool is_near_one = a > 0.5 && a < 2;
  const double ratio = a == b ? 1 : b / a;
  const double excess = is_near_one ? (a - 1) * (a + 1) + b * b : ratio * ratio;
  return {(is_near_one ? 0 : std::log(a)) + std::log1p(excess) / 2, std::atan2(z.im, z.re)};
}

/// The root's larger part is t = √((|x| + |z|) / 2), and the other is y / 2t, so nothing cancels.
RV_KERNEL Z complex_sqrt(Z z) {
  if (z == Z{0} || std::isinf(z.im)) return {std::abs(z.im), z.im};
  // A power of two keeps |x| + |z| from overflowing, and from being subnormal.
  const double root_of_scale = std::abs(z.re) + std::abs(z.im) > 1 ? 0.5 : 0x1p50;
  const Z scaled = root_of_scale * root_of_scale * z;
  const double t = std::sqrt((std::abs(scaled.re) + modulus(scaled)) / 2) / root_of_scale;
  const double other = z.im / (2 * t);
  return z.re >= 0 ? Z{t, other} : Z{std::abs(other), std::copysign(t, z.im)};
}

/// By repeated squaring, so that i² is exactly −1.
RV_KERNEL Z integer_power(Z z, int exponent) {
  if (exponent < 0) z = Z{1} / z;
  Z power{1};
  for (int bits = exponent < 0 ? -exponent : exponent; bits > 0; bits /= 2) {
    if (bits % 2 == 1) power *= z;
    z *= z;
  }
  return power;
}

/// exp(p log z)
RV_KERNEL Z complex_pow(Z z, Z p) {
  constexpr double squares_up_to = 64;
  if (z == Z{0} && (p.im == 0 || p.re > 0))
    return p.re > 0 ? 0 : p.re == 0 ? 1 : -p.re * std::numeric_limits<double>::infinity();
  if (p.im == 0 && std::abs(p.re) <= squares_up_to && p.re == std::trunc(p.re))
    return integer_power(z, static_cast<int>(p.re));
  return complex_exp(p * complex_log(z));
}

}  // namespace resolvent::detail::functions
