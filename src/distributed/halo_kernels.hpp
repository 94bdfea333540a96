#pragma once

// In a box, an item's columns lie side by side, so that each leg is one message.

#include "vector/operator.hpp"

namespace resolvent::detail {

/// With no indices, item i is entry i.
template <class V>
struct PackItems {
  const Index* indices;
  Columns<const V> from;

  RV_KERNEL V operator()(Index k) const {
    const Index item = from.count == 1 ? k : k / from.count;
    return from[static_cast<int>(k - item * from.count)][indices != nullptr ? indices[item] : item];
  }
};

template <class V>
struct UnpackItems {
  const V* inbox;
  const Index* indices;
  Columns<V> to;

  RV_KERNEL void operator()(Index k) const {
    const Index item = to.count == 1 ? k : k / to.count;
    to[static_cast<int>(k - item * to.count)][indices != nullptr ? indices[item] : item] = inbox[k];
  }
};

/// Each call adds up one entry's items, for one column.
template <class V>
struct AddItems {
  const V* inbox;
  const Index* starts;
  const Index* items;
  const Index* indices;
  Columns<V> to;
  StopFlags stopped;

  RV_KERNEL void operator()(Index k) const {
    const Index entry = k / to.count;
    const auto column = static_cast<int>(k - entry * to.count);
    if (stopped[column]) return;
    V& target = to[column][indices[items[starts[entry]]]];
    V sum = target;
    for (Index i = starts[entry]; i < starts[entry + 1]; ++i) sum += inbox[items[i] * to.count + column];
    target = sum;
  }
};

}  // namespace resolvent::detail
