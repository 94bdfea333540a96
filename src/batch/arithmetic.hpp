#pragma once

// Scalar steps that all the kernels of batches share.

#include "backend/sized_teams.hpp"
#include "core/scalar.hpp"

#ifdef RV_ON_GPU
#define RV_UNROLL_BY_4 _Pragma("unroll 4")
#else
#define RV_UNROLL_BY_4
#endif

namespace resolvent::detail::batch {

/// Between |value| and √2 |value|.
template <class V>
RV_KERNEL RealOf<V> size_of(V value) {
  if constexpr (is_complex<V>) {
    return std::abs(value.re) + std::abs(value.im);
  } else {
    return std::abs(value);
  }
}

/// target −= a b, in a form that the GPU fuses throughout.
template <class V>
RV_KERNEL void subtract_product(V& target, V a, V b) {
  if constexpr (is_complex<V>) {
    target = {target.re - a.re * b.re + a.im * b.im, target.im - a.re * b.im - a.im * b.re};
  } else {
    target -= a * b;
  }
}

/// 1 / value, within the limits of quick_reciprocal().
template <class V>
RV_KERNEL V inverse_of(V value) {
  if constexpr (is_complex<V>) {
    const RealOf<V> scale = quick_reciprocal(size_of(value));
    const V scaled = scale * value;
    return (scale * quick_reciprocal(abs_squared(scaled))) * conj(scaled);
  } else {
    return quick_reciprocal(value);
  }
}

/// The leading 32 bits of |value|. Keys are ordered as the values are, with NaN above all.
template <class Real>
RV_KERNEL int key_of(Real value) {
  std::conditional_t<sizeof(Real) == 8, std::uint64_t, std::uint32_t> bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return static_cast<int>(bits >> (8 * sizeof bits - 32) & 0x7FFFFFFF);
}

template <class V>
RV_KERNEL int key_of_size(V value) {
  if constexpr (is_complex<V>) {
    return key_of(size_of(value));
  } else {
    return key_of(value);
  }
}

/// The greatest of some moduli, to six digits, or NaN if any is.
struct Largest {
  int key = 0;

  RV_KERNEL void operator+=(Largest other) { key = key > other.key ? key : other.key; }
  RV_KERNEL void add(double value) { *this += {key_of(value)}; }
  RV_KERNEL double value() const {
    const std::uint64_t bits = static_cast<std::uint64_t>(key) << 32;
    double found = 0;
    memcpy(&found, &bits, sizeof bits);
    return found;
  }
  RV_KERNEL bool is_finite() const { return key < 0x7FF00000; }
  /// A factor that brings the values to about 1 or less.
  RV_KERNEL double unit() const { return quick_reciprocal(value() + std::numeric_limits<double>::min()); }
};

/// The greater, or NaN if either is.
template <class Real>
RV_KERNEL Real greater(Real a, Real b) {
  return a > b || a != a ? a : b;
}

/// The lesser, or b if either is NaN.
template <class Real>
RV_KERNEL Real lesser(Real a, Real b) {
  return a < b ? a : b;
}

/// Entry i of a random vector, in ±[½, 1).
RV_KERNEL float random_entry(int i, int draw = 0) {
  std::uint32_t bits =
      static_cast<std::uint32_t>(i + 1) * 0x9E3779B1U + static_cast<std::uint32_t>(draw) * 0x85EBCA77U;
  bits = (bits ^ bits >> 15) * 0x2C1B3C6DU;
  bits = (bits ^ bits >> 12) * 0x297A2D39U;
  bits = (bits & 0x807FFFFFU) | 0x3F000000U;
  float entry = 0;
  memcpy(&entry, &bits, sizeof bits);
  return entry;
}

}  // namespace resolvent::detail::batch
