#pragma once

#include <vector>

#include "ordering/dissection/traversal.hpp"
#include "sparse/csr.hpp"

namespace resolvent::detail::dissection {

/// A graph that is reduced again and again. Only the last is kept, with the way back from each.
class ReducedGraph {
 public:
  /// Each unknown and its partner, which may be itself, become one vertex. `partners` may be null.
  ReducedGraph(Backend& backend, const Pattern& graph, const LocalIndex* partners);

  const GraphView& view() const { return view_; }

  void replace(Reduction reduction);

  /// The first graph's order, from the last's steps. Vertices with one image stay together. Blocks.
  Buffer<LocalIndex> expand(Buffer<LocalIndex> steps) &&;

 private:
  Backend& backend_;
  GraphView view_;
  Graph graph_;
  std::vector<Buffer<LocalIndex>> images_;
};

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
