#pragma once

// A smooth function on each part, whose level sets are good cuts. It starts as ±1 on the sides of a bisection
// of the coarsest graph, and diffuses on each level on the way back. It is held in fixed point, so that its
// sums do not depend on their order.

#include "ordering/dissection/separator/bisection.hpp"
#include "ordering/dissection/separator/levels.hpp"

namespace resolvent::detail::dissection {

/// A level for each item. In each trial a part's levels span the whole range. Blocks.
Buffer<Level> find_potentials(Backend& backend, const GraphView& graph, const PartsView& parts, int trials,
                              std::uint32_t seed, const FactorWatch& watch);

inline constexpr int unit_potential = ValueRange::bound / 2;

struct StartPotentials {
  PartsView parts;
  int attempts;
  const Bisection* bisections;
  int* potentials;

  RV_KERNEL void operator()(Item item) const {
    const LocalIndex part = parts.of_vertex[item.vertex];
    const Bisection* own = bisections + parts.task(item) * attempts;
    Bisection best = own[0];
    for (int attempt = 1; attempt < attempts; ++attempt) {
      if (own[attempt].cost < best.cost) best = own[attempt];
    }
    potentials[item.index()] =
        contains(best.side, item.vertex - parts.starts[part]) ? unit_potential : -unit_potential;
  }
};

/// A little noise tells vertices apart, even in a part that collapsed into one cluster.
struct ProlongPotentials {
  const LocalIndex* images;
  LocalIndex coarse_size;
  const int* coarse;
  int* potentials;

  RV_KERNEL void operator()(Item item) const {
    constexpr std::uint32_t noise = 1 << 12;
    potentials[item.index()] = coarse[Index{item.trial} * coarse_size + images[item.vertex]] +
                               static_cast<int>(scrambled(item.index()) % noise);
  }
};

/// A damped Jacobi step on the graph's Laplacian. It skips the parts that are still as they were bisected.
struct SmoothPotentials {
  struct Fold {
    Index sum = 0;
    Index weight = 0;

    RV_KERNEL void operator+=(const Fold& other) {
      sum += other.sum;
      weight += other.weight;
    }
  };
  GraphView graph;
  PartsView parts;
  const int* potentials;
  int* smoothed;

  RV_KERNEL bool reads(Item item) const { return parts.size(parts.of_vertex[item.vertex]) > coarsest_size; }
  RV_KERNEL void visit(Item item, Index edge, Fold& around) const {
    const Index weight = graph.edge_weight(edge);
    around += {weight * potentials[item.first + graph.neighbours[edge]], weight};
  }
  RV_KERNEL void finish(Item item, const Fold& around) const {
    const int own = potentials[item.index()];
    const int mean =
        around.weight > 0
            ? static_cast<int>(static_cast<float>(around.sum) / static_cast<float>(around.weight))
            : own;
    smoothed[item.index()] = (own + 3 * mean) / 4;
  }
};

}  // namespace resolvent::detail::dissection
