#pragma once

// The kernels of the operations that reduce vectors to numbers.

#include "vector/reductions.hpp"

namespace resolvent::detail::measures {

/// Two different sums, found in the same pass.
template <class First, class Second>
struct Both {
  First first{};
  Second second{};

  RV_KERNEL Both& operator+=(const Both& other) {
    first += other.first;
    second += other.second;
    return *this;
  }
};

/// The greatest of values that are not negative, or NaN if any is.
template <class R>
struct Greatest {
  R value = 0;

  RV_KERNEL Greatest& operator+=(Greatest other) {
    value = other.value > value || std::isnan(other.value) ? other.value : value;
    return *this;
  }
};

/// The greatest value and where it first occurs. NaN counts as greater than all numbers.
template <class R>
struct FirstGreatest {
  R value = -std::numeric_limits<R>::infinity();
  Index index = FirstIndex::none;

  RV_KERNEL FirstGreatest& operator+=(FirstGreatest other) {
    // Bitwise, because short-circuit operators compile to branches.
    const bool at_least = (other.value >= value) | std::isnan(other.value);
    const bool at_most = (other.value <= value) | std::isnan(value);
    const bool wins = at_least & (!at_most | (other.index < index));
    value = wins ? other.value : value;
    index = wins ? other.index : index;
    return *this;
  }
};

template <class V>
struct Total {
  using Sum = Wide<V>;
  const V* x;
  RV_KERNEL V load(Index i) const { return x[i]; }
  RV_KERNEL void operator()(Index /*i*/, V value, Sum& sum) const { sum += widen(value); }
};

/// Of sign × the real part, so that a sign of -1 finds the minimum.
template <class V>
struct Maximum {
  using Sum = FirstGreatest<RealOf<V>>;
  const V* x;
  RealOf<V> sign;
  RV_KERNEL V load(Index i) const { return x[i]; }
  RV_KERNEL void operator()(Index i, V value, Sum& sum) const { sum += Sum{sign * real(value), i}; }
};

template <class V>
struct Norm1 {
  using Sum = double;
  const V* x;
  RV_KERNEL V load(Index i) const { return x[i]; }
  RV_KERNEL void operator()(Index /*i*/, V value, Sum& sum) const { sum += modulus(value); }
};

template <class V>
struct NormInfinity {
  using Sum = Greatest<RealOf<V>>;
  const V* x;
  RV_KERNEL V load(Index i) const { return x[i]; }
  RV_KERNEL void operator()(Index /*i*/, V value, Sum& sum) const { sum += Sum{modulus(value)}; }
};

template <class V>
struct Norms1And2 {
  using Sum = Both<double, SumOfSquares>;
  const V* x;
  RV_KERNEL V load(Index i) const { return x[i]; }
  RV_KERNEL void operator()(Index /*i*/, V value, Sum& sum) const {
    sum.first += modulus(value);
    sum.second.add(value);
  }
};

/// xᵀy.
template <class V>
struct DotUnconjugated {
  using Sum = Wide<V>;
  const V* x;
  const V* y;
  RV_KERNEL void operator()(Index i, Sum& sum) const { sum += widen(x[i]) * widen(y[i]); }
};

/// xᴴy and ‖y‖².
template <class V>
struct DotAndSquares {
  using Sum = Both<Wide<V>, SumOfSquares>;
  static constexpr int occupancy = 4;
  const V* x;
  const V* y;
  RV_KERNEL void operator()(Index i, Sum& sum) const {
    sum.first += conj(widen(x[i])) * widen(y[i]);
    sum.second.add(y[i]);
  }
};

/// xs[k]ᴴy for each k.
template <class V, int Width>
struct MultiDot {
  using Sum = Sums<Wide<V>, Width>;
  static constexpr int occupancy = is_complex<V> ? 2 : 3;
  const V* xs[Width];  // NOLINT(*-c-arrays): std::array's members are not GPU code.
  const V* y;

  RV_KERNEL void operator()(Index i, Sum& sum) const {
    if constexpr (is_complex<V> && Width > 8) {
      // The sums leave too few registers for all loads to be in flight. A prefetch needs none.
      RV_UNROLL
      for (int k = 0; k < Width; ++k) prefetch(xs[k] + i);
    }
    const Wide<V> shared = widen(y[i]);
    RV_UNROLL
    for (int k = 0; k < Width; ++k) sum[k] += conj(widen(xs[k][i])) * shared;
  }
};

}  // namespace resolvent::detail::measures
