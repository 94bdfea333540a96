#pragma once

#include "vector/random.hpp"

namespace resolvent::detail {

/// Random in [−½, ½).
template <class V>
struct CentredRandom {
  Uniform<RealOf<V>> uniform;

  RV_KERNEL V operator()(Index i) const { return uniform(i) - RealOf<V>{0.5}; }
};

/// x + weight × y
template <class V>
struct PlusMultiple {
  const V* x;
  RealOf<V> weight;
  const V* y;

  RV_KERNEL V operator()(Index i) const { return x[i] + weight * y[i]; }
};

}  // namespace resolvent::detail
