#pragma once

#include "core/scalar.hpp"

namespace resolvent::detail {

/// Each call sets one target to the sum of its sources, or adds them to it, one after another.
template <class V>
struct CombineSources {
  const V* own;
  Index own_count;
  const V* ghosts;
  const Index* sources;
  const Index* starts;  ///< Null if each target has one source.
  const Index* targets;
  V* out;
  bool adds;

  RV_KERNEL V source(Index pair) const {
    const Index index = sources[pair];
    return *(index < own_count ? own + index : ghosts + (index - own_count));
  }

  RV_KERNEL void operator()(Index k) const {
    const Index first = starts != nullptr ? starts[k] : k;
    const Index end = starts != nullptr ? starts[k + 1] : k + 1;
    V& target = out[targets[k]];
    V sum = adds ? target + source(first) : source(first);
    for (Index pair = first + 1; pair < end; ++pair) sum += source(pair);
    target = sum;
  }
};

}  // namespace resolvent::detail
