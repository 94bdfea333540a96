#pragma once

// Coarsens all the parts of a graph at once. Each vertex joins its best neighbour, as in a step of Borůvka's
// algorithm, which at least halves a part, and usually quarters it.

#include <vector>

#include "ordering/dissection/contraction.hpp"

namespace resolvent::detail::dissection {

/// A part of at most so many vertices is not coarsened.
inline constexpr LocalIndex coarsest_size = 64;

struct CoarseLevel : Reduction {
  Parts parts;
};

/// At least one level. No part of the last has more than coarsest_size vertices. Blocks.
std::vector<CoarseLevel> coarsen(Backend& backend, GraphView graph, PartsView parts, std::uint32_t seed,
                                 const FactorWatch& watch);

/// An edge's rating is its weight over those of its ends, with some noise. Both ends rate it alike, and break
/// ties alike, so the choices form no cycle longer than two.
struct ChooseBestNeighbours {
  using Fold = Greatest<std::uint64_t>;
  GraphView graph;
  PartsView parts;
  std::uint32_t salt;
  LocalIndex* parents;

  RV_KERNEL bool reads(Item item) const { return parts.size(parts.of_vertex[item.vertex]) > coarsest_size; }
  RV_KERNEL void visit(Item item, Index edge, Fold& best) const {
    constexpr int noise_bits = 20;
    const LocalIndex other = graph.neighbours[edge];
    const std::uint32_t noise =
        scrambled(scrambled(std::min(item.vertex, other) ^ salt) + std::max(item.vertex, other));
    const float rating = static_cast<float>(graph.edge_weight(edge)) /
                         static_cast<float>(Index{graph.weight(item.vertex)} * graph.weight(other));
    std::uint32_t bits = 0;
    memcpy(&bits, &rating, sizeof bits);
    best += {std::uint64_t{bits + (noise >> (32 - noise_bits))} << 32 | static_cast<std::uint32_t>(other)};
  }
  RV_KERNEL void finish(Item item, Fold best) const {
    parents[item.vertex] = best.value == 0 ? item.vertex : static_cast<LocalIndex>(best.value & UINT32_MAX);
  }
};

struct CoarsenParts {
  PartsView parts;
  const LocalIndex* images;
  const Index* roots_before;
  LocalIndex* starts;
  LocalIndex* of_vertex;
  Index* has_large_part;

  RV_KERNEL void operator()(LocalIndex vertex) const {
    const LocalIndex part = parts.of_vertex[vertex];
    if (roots_before[vertex + 1] != roots_before[vertex]) of_vertex[images[vertex]] = part;
    if (vertex != parts.starts[part]) return;
    const LocalIndex end = starts[part + 1] = TwoCounts::vertices(roots_before[parts.starts[part + 1]]);
    if (part == 0) starts[0] = 0;
    if (end - TwoCounts::vertices(roots_before[vertex]) > coarsest_size) publish(has_large_part, Index{1});
  }
};

}  // namespace resolvent::detail::dissection
