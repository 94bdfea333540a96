#pragma once

#include "resolvent/dense_matrix.hpp"
#include "vector/operator.hpp"
#include "vector/random.hpp"

namespace resolvent::detail {

/// If uᴴ(Av) = (Au)ᴴv for random u and v, then almost surely A = Aᴴ. Unlike a comparison of entries this
/// needs no search, and allows the asymmetry that rounding leaves in an assembled matrix. The diagonal, if
/// there is one, gives all rows the same say. With Form::transposed it tests A = Aᵀ instead. Blocks.
template <class V>
bool is_symmetric(const Operator<V>& matrix, const V* diagonal, double tolerance,
                  Form mirror = Form::adjoint);

/// Random in [-½, ½), over √|aᵢᵢ| if that is known: every row then weighs the same in uᴴAv.
template <class V>
struct RandomProbe {
  Uniform<RealOf<V>> uniform;
  const V* diagonal;

  RV_KERNEL V operator()(Index i) const {
    const RealOf<V> size = diagonal != nullptr ? modulus(diagonal[i]) : 0;
    return (uniform(i) - RealOf<V>{0.5}) / (size > 0 ? std::sqrt(size) : 1);
  }
};

/// uᴴ(Av) − (Au)ᴴv, with the sum of its terms' squares.
template <class V>
struct ProbeAsymmetry {
  using Sum = Dots<V>;
  const V* u;
  const V* v;
  const V* a_u;
  const V* a_v;
  bool conjugates;

  RV_KERNEL void operator()(Index i, Sum& sum) const {
    const Wide<V> forward = conj(widen(u[i])) * widen(a_v[i]);
    const Wide<V> backward = widen(conjugates ? conj(a_u[i]) : a_u[i]) * widen(v[i]);
    sum += Sum{forward - backward, abs_squared(forward) + abs_squared(backward)};
  }
};

}  // namespace resolvent::detail
