#pragma once

// Minimum degree on the small parts, with a team for each and a row of bits for each vertex. A degree also
// counts the neighbours in the separators around the part, its halo (Pellegrini, Roman and Amestoy, 2000).

#include "core/within_team.hpp"
#include "ordering/dissection/traversal.hpp"

namespace resolvent::detail::dissection {

inline constexpr LocalIndex largest_leaf = 256;

/// A stretch of the order.
struct Leaf {
  LocalIndex first;
  LocalIndex size;
};

RV_KERNEL int count_ones(std::uint32_t bits) {
#ifdef RV_ON_GPU
  return __popc(bits);
#else
  return std::popcount(bits);
#endif
}

/// The halo's vertices are hashed into a fixed number of bits, so a large halo is undercounted a little.
struct OrderLeaves {
  static constexpr CpuRole cpu_role = CpuRole::set_up;
  static constexpr int word_bits = 32;
  static constexpr int words = 32;
  static constexpr int halo_bits = words * word_bits - largest_leaf;

  /// The highest belongs to the least degree, and is 0 once the vertex is eliminated.
  using Key = Greatest<int>;

  struct Memory {
    std::uint32_t bits[words * largest_leaf];  // NOLINT(*-c-arrays): std::array's members are not GPU code.
    Key keys[largest_leaf];                    // NOLINT(*-c-arrays)

    /// A GPU's threads read one word of many rows at once, and a CPU's thread reads along a row.
    RV_KERNEL std::uint32_t& word(int row, int number) {
#ifdef RV_ON_GPU
      return bits[number * largest_leaf + row];
#else
      return bits[row * words + number];
#endif
    }
  };

  GraphView graph;
  const Leaf* leaves;
  const LocalIndex* order;
  const LocalIndex* steps;
  LocalIndex* final_steps;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
#ifdef RV_ON_GPU
    Memory& memory = team_memory<Memory>();
#else
    Memory memory;  // NOLINT(*-member-init): a thread's own variable would be looked up in each step.
#endif
    const Leaf leaf = leaves[team.index()];
    share_in_team(0, leaf.size, [&](int own) { list_neighbours(memory, leaf, own); });
    for (int step = 0; step < leaf.size; ++step) {
      Key best;
      share_in_team(0, leaf.size, [&](int own) { best += memory.keys[own]; });
      const int pivot = team.sum(best).value % largest_leaf;
      share_in_team(0, leaf.size, [&](int own) {
        if (own == pivot) {
          memory.keys[own] = {};
          final_steps[order[leaf.first + own]] = leaf.first + step;
        } else if (memory.keys[own].value != 0 && (memory.word(own, pivot / word_bits) & bit(pivot)) != 0) {
          join(memory, own, pivot);
        }
      });
    }
  }

  RV_KERNEL static std::uint32_t bit(int place) { return 1U << place % word_bits; }
  RV_KERNEL static Key key(int degree, int own) {
    return {(words * word_bits + 1 - degree) * largest_leaf + own};
  }

  RV_KERNEL void list_neighbours(Memory& memory, Leaf leaf, int own) const {
    for (int k = 0; k < words; ++k) memory.word(own, k) = 0;
    memory.word(own, own / word_bits) = bit(own);
    const LocalIndex vertex = order[leaf.first + own];
    for (Index edge = graph.offsets[vertex], end = graph.offsets[vertex + 1]; edge < end; ++edge) {
      const LocalIndex step = steps[graph.neighbours[edge]] - leaf.first;
      const int place =
          step < leaf.size ? step : largest_leaf + static_cast<int>(scrambled(step) % halo_bits);
      memory.word(own, place / word_bits) |= bit(place);
    }
    int degree = 0;
    for (int k = 0; k < words; ++k) degree += count_ones(memory.word(own, k));
    memory.keys[own] = key(degree, own);
  }

  /// The vertex gains the pivot's neighbours, and loses the pivot.
  RV_KERNEL static void join(Memory& memory, int own, int pivot) {
    int degree = -1;
    for (int k = 0; k < words; ++k) degree += count_ones(memory.word(own, k) |= memory.word(pivot, k));
    memory.word(own, pivot / word_bits) &= ~bit(pivot);
    memory.keys[own] = key(degree, own);
  }
};

}  // namespace resolvent::detail::dissection
