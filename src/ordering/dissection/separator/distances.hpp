#pragma once

// Levels that count the edges from a pseudo-peripheral vertex, as in George and Liu's automatic dissection
// (SIAM J. Numer. Anal. 15(5), 1978). On a lattice their level sets are oblique planes, which a diffusion
// does not find. Across a cube of a 7-point stencil they hold 3/4 as many vertices as a plane along the axes.

#include "ordering/dissection/separator/levels.hpp"

namespace resolvent::detail::dissection {

/// A level for each item, by breadth-first searches. Blocks.
Buffer<Level> find_distances(Backend& backend, const GraphView& graph, const PartsView& parts, int trials,
                             std::uint32_t seed, const FactorWatch& watch);

/// The vertices that the searches have just reached, in any order. Each trial has a list, with room for all.
struct SearchFront {
  LocalIndex* vertices;
  int* sizes;
};

/// For each part. A vertex's nearness is 0 until it is reached, and falls by one in each step.
struct StartSearches {
  LocalIndex size;
  PartsView parts;
  const LocalIndex* origins;  ///< Null for random ones.
  std::uint32_t salt;
  int value;
  int* nearness;
  SearchFront front;

  RV_KERNEL void operator()(Item task) const {
    const LocalIndex part = task.vertex;
    const auto offset = static_cast<LocalIndex>(scrambled(salt + task.index()) % parts.size(part));
    const LocalIndex origin = origins != nullptr ? origins[task.index()] : parts.starts[part] + offset;
    const Index first = Index{task.trial} * size;
    nearness[first + origin] = value;
    front.vertices[first + part] = origin;
    if (part == 0) front.sizes[task.trial] = parts.count;
  }
};

struct AdvanceSearches {
  static constexpr CpuRole cpu_role = CpuRole::set_up;
  static constexpr int threads_for_a_vertex = 8;
  GraphView graph;
  int value;
  int* nearness;
  SearchFront front;
  SearchFront next;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    const Index first = Index{team.column()} * graph.size;
    team.for_each(Index{front.sizes[team.column()]} * threads_for_a_vertex, [&](Index i) {
      const LocalIndex vertex = front.vertices[first + i / threads_for_a_vertex];
      const Index end = graph.offsets[vertex + 1];
      for (Index edge = graph.offsets[vertex] + i % threads_for_a_vertex; edge < end;
           edge += threads_for_a_vertex) {
        const LocalIndex other = graph.neighbours[edge];
        int* own = nearness + first + other;
        if (load_published(own) == 0 && atomic_exchange_if(own, 0, value) == 0)
          next.vertices[first + atomic_add(next.sizes + team.column(), 1)] = other;
      }
    });
  }
};

struct FindFarthest {
  PartsView parts;
  const int* nearness;
  const ValueRange* ranges;
  LocalIndex* farthest;

  RV_KERNEL void operator()(Item item) const {
    const Index task = parts.task(item);
    if (nearness[item.index()] == ranges[task].least()) atomic_max(farthest + task, item.vertex);
  }
};

}  // namespace resolvent::detail::dissection
