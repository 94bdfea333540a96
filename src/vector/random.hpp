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

}  // namespace resolvent::detail
