#pragma once

// Levels that count the edges from a pseudo-peripheral vertex (George and Liu, SIAM J. Numer. Anal. 15(5),
// 1978). On a lattice their level sets are the oblique planes that hold the fewest vertices, which a
// diffusion does not find: across a cube of a 7-point stencil they hold 3/4 as many as a plane along the
// axes.

#include "ordering/device/sweep.hpp"

namespace resolvent::detail::dissection {

/// A level for each item, by breadth-first searches. Blocks.
Buffer<Level> find_distances(Backend& backend, const GraphView& graph, const PartsView& parts, int trials,
                             std::uint32_t seed);

using Distance = std::uint16_t;

/// A search in each task.
struct Searches {
  static constexpr Distance unreached = 0;
  GraphView graph;
  PartsView parts;
  Distance* distances;  ///< The origin's is 1.
  int* greatest;        ///< For each task.
};

struct StartSearches : Searches {
  const LocalIndex* origins;  ///< Null for random ones.
  std::uint32_t salt;

  RV_KERNEL void operator()(Item item) const {
    const LocalIndex part = parts.of_vertex[item.vertex];
    const Index task = parts.task(item);
    const LocalIndex origin =
        origins != nullptr
            ? origins[task]
            : parts.starts[part] + static_cast<LocalIndex>(scrambled(salt + task) % parts.size(part));
    distances[item.index()] = item.vertex == origin ? 1 : unreached;
  }
};

struct AdvanceSearches : Searches {
  Distance front;
  Index* last_front;

  RV_KERNEL void operator()(Item item) const {
    if (load_published(distances + item.index()) != front) return;
    for (Index edge = graph.offsets[item.vertex], end = graph.offsets[item.vertex + 1]; edge < end; ++edge) {
      Distance* other = distances + item.first + graph.neighbours[edge];
      if (load_published(other) == unreached) publish(other, static_cast<Distance>(front + 1));
    }
    publish(greatest + parts.task(item), int{front});
    publish(last_front, Index{front});
  }
};

struct FindFarthest : Searches {
  LocalIndex* farthest;

  RV_KERNEL void operator()(Item item) const {
    if (distances[item.index()] == greatest[parts.task(item)])
      raise_to(farthest + parts.task(item), item.vertex);
  }
};

struct RoundDistances : Searches {
  Level* levels;

  RV_KERNEL void operator()(Item item) const {
    const int distance = distances[item.index()];
    const int range = std::max(greatest[parts.task(item)] + 1, +top_level);
    levels[item.index()] =
        static_cast<Level>(distance == unreached ? top_level : distance * top_level / range);
  }
};

}  // namespace resolvent::detail::dissection
