#pragma once

#include "ordering/pattern.hpp"

namespace resolvent::detail::host {

/// An undirected graph with no loops. A vertex's weight is the number of unknowns that it stands for.
struct WeightedGraph {
  std::vector<Index> offsets{0};
  std::vector<LocalIndex> neighbours;
  std::vector<LocalIndex> weights;
  std::vector<float> edge_weights;  ///< Empty if all are 1.

  LocalIndex size() const { return static_cast<LocalIndex>(weights.size()); }
  std::span<const LocalIndex> around(LocalIndex vertex) const {
    return {neighbours.data() + offsets[vertex], neighbours.data() + offsets[vertex + 1]};
  }
};

}  // namespace resolvent::detail::host
