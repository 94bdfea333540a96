#pragma once

#include "dense/panel.hpp"

namespace resolvent::detail {

/// The GPU's triangular solve for one right-hand side, in place and in one launch.
///
/// Each team owns a block of rows. It subtracts the tiles to the left of the diagonal as their unknowns
/// arrive, solves its diagonal block by substitution, and posts its own unknowns. A tile is loaded before its
/// unknowns are awaited, so the matrix streams in beside the chain of dependent steps. Teams draw their
/// blocks by ticket, and so wait only for teams that are already running. Every sum has a fixed order.
///
/// It sees a lower triangle, whose entry (i, j) is matrix[i × row_step + j × col_step]. Swapping the steps
/// transposes it, and negating them, from the last entry, makes an upper triangle a lower one.
template <class V>
struct Substitution {
  /// 32 bits of an unknown, and a bit that says that they have arrived. Both come in one store, so that no
  /// fence is needed.
  using Slot = unsigned long long;

  static constexpr int block = 64;  ///< Its triangle must fit in shared memory.
  static constexpr int slots_per_unknown = sizeof(V) / sizeof(unsigned);
  static constexpr int occupancy = 2;

  Index n;
  const V* matrix;
  Index row_step;
  Index col_step;
  bool unit_diagonal;
  bool conjugate;  ///< The matrix.
  V* x;
  Index x_step;
  Slot* tickets;  ///< Zero at the launch, as are the slots.
  Slot* slots;    ///< Word w of unknown i is slots[i + w × n].

  /// Defined in substitution.cu.
  template <class Team>
  RV_KERNEL void operator()(Team team) const;
};

}  // namespace resolvent::detail
