#pragma once

// The kernels of the entrywise functions. Each serves several, since all threads take the same branch.

#include "vector/operations/complex_functions.hpp"

namespace resolvent::detail::functions {

enum class Function { exp, log, sqrt, pow };

/// x[i] = f(x[i]). It is not staged, which would compile the functions once for each entry of a batch.
template <class V>
struct Apply {
  static constexpr int occupancy = 4;
  V* x;
  Function function;
  V exponent;

  RV_KERNEL void operator()(Index i) const { x[i] = of(x[i]); }

  RV_KERNEL V of(V value) const {
    if constexpr (is_complex<V>) {
      const Z z = widen(value);
      if (function == Function::exp) return static_cast<V>(complex_exp(z));
      if (function == Function::log) return static_cast<V>(complex_log(z));
      return static_cast<V>(function == Function::sqrt ? complex_sqrt(z) : complex_pow(z, widen(exponent)));
    } else {
      if (function == Function::exp) return std::exp(value);
      if (function == Function::log) return std::log(value);
      if (function == Function::sqrt) return std::sqrt(value);
      return exponent == 2 ? value * value : std::pow(value, exponent);
    }
  }
};

enum class Choice { min, max, max_abs };

/// One of x[i] and y[i], or of their moduli. A NaN always wins.
template <class V>
struct Extreme {
  const V* x;
  const V* y;
  Choice choice;

  RV_KERNEL V operator()(Index i) const {
    V a = x[i];
    V b = y[i];
    if (choice == Choice::max_abs) {
      a = modulus(a);
      b = modulus(b);
    }
    const bool is_beyond = choice == Choice::min ? real(b) < real(a) : real(b) > real(a);
    return (is_beyond || has_nan(b)) && !has_nan(a) ? b : a;
  }

  RV_KERNEL static bool has_nan(V value) { return std::isnan(real(value)) || std::isnan(imag(value)); }
};

}  // namespace resolvent::detail::functions
