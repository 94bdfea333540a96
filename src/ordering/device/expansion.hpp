#pragma once

// Carries an order back from a reduced graph to the graph that it came from.

#include "ordering/device/traversal.hpp"

namespace resolvent::detail::dissection {

struct KeyByImage {
  const LocalIndex* images;
  const LocalIndex* reduced_steps;
  LocalIndex reduced_size;
  Index* keys;
  Index* vertices;

  RV_KERNEL void operator()(LocalIndex vertex) const {
    const LocalIndex image = images[vertex];
    const Index outside = image == Reduction::comes_first ? 0 : Index{reduced_size} + 1;
    keys[vertex] = image >= 0 ? reduced_steps[image] + 1 : outside;
    vertices[vertex] = vertex;
  }
};

template <class Number>
struct Invert {
  const Number* permutation;
  LocalIndex* inverse;

  RV_KERNEL void operator()(LocalIndex i) const { inverse[permutation[i]] = i; }
};

}  // namespace resolvent::detail::dissection
