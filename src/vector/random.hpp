#pragma once

// Counter-based random numbers. Entry i depends on the seed and on i alone, and is found without rounding,
// so it has the same bits on every device and with any number of threads.

#include "core/scalar.hpp"

namespace resolvent::detail {

/// Entry i of a seed's sequence, uniform in [0, 1). So is each part of a complex one.
template <class V>
class Uniform {
 public:
  /// A rank's part of a vector begins at the sequence's entry `first`.
  explicit Uniform(std::uint64_t seed, Index first = 0)
      : start_(mix(seed) + static_cast<std::uint64_t>(first) * (is_complex<V> ? 2 : 1) * step) {}

  RV_KERNEL V operator()(Index i) const {
    if constexpr (is_complex<V>) {
      return {draw(2 * i), draw(2 * i + 1)};
    } else {
      return draw(i);
    }
  }

 private:
  // SplitMix64 (Steele, Lea and Flood): an arithmetic sequence, scrambled by a bijection.
  static constexpr std::uint64_t step = 0x9E3779B97F4A7C15;

  RV_KERNEL static std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
  }

  /// The leading bits, as many as the type holds exactly.
  RV_KERNEL RealOf<V> draw(Index counter) const {
    const std::uint64_t bits = mix(start_ + static_cast<std::uint64_t>(counter + 1) * step);
    if constexpr (std::is_same_v<RealOf<V>, float>) {
      return static_cast<float>(static_cast<std::int32_t>(bits >> 40)) * 0x1p-24F;
    } else {
      return static_cast<double>(static_cast<std::int64_t>(bits >> 11)) * 0x1p-53;
    }
  }

  std::uint64_t start_;  // Scrambled, so that nearby seeds give unrelated sequences.
};

/// (1 − u) low + u high for each part u of a uniform entry, which unlike high − low cannot overflow.
template <class V>
struct UniformBetween {
  using R = RealOf<V>;
  Uniform<V> uniform;
  V low;
  V high;
  V last;  ///< The greatest result, which keeps rounding from reaching high.

  RV_KERNEL V operator()(Index i) const {
    const V u = uniform(i);
    const R re = mapped(real(u), real(low), real(high), real(last));
    if constexpr (is_complex<V>) {
      return {re, mapped(u.im, low.im, high.im, last.im)};
    } else {
      return re;
    }
  }

  /// The products are not fused with the sum, so that every device gives the same bits.
  RV_KERNEL static R mapped(R u, R from, R to, R at_most) {
    const R value = unfused_product(1 - u, from) + unfused_product(u, to);
    return value < from ? from : value > at_most ? at_most : value;
  }
};

/// Throws InputError unless the bounds are finite and in order.
template <class T>
UniformBetween<Native<T>> uniform_between(std::uint64_t seed, Index first, T low, T high);

/// The upper bound that gives every part the interval [0, 1).
template <class T>
T unit_corner() {
  if constexpr (is_complex<T>) {
    return {1, 1};
  } else {
    return 1;
  }
}

}  // namespace resolvent::detail
