#pragma once

#include "multigrid/coarsening/across_ranks.hpp"
#include "multigrid/coarsening/aggregation.hpp"

namespace resolvent::detail {

/// What the coarse levels must be able to represent: vectors B with A B ≈ 0, in one level's scaled unknowns.
template <class V>
struct NearNullSpace {
  int block = 1;
  /// gᵢ, which is what a constant looks like on this level.
  Buffer<RealOf<V>> scales;
  /// The user's vectors, column after column. With none, B is g on each of a node's unknowns in turn.
  Buffer<Wide<V>> vectors;
  int given = 0;  ///< How many there are.

  int coarse_block() const { return given > 0 ? given : block; }
};

/// B itself: coarse_block() vectors, column after column.
template <class V>
Buffer<V> vectors_of(Backend& backend, const NearNullSpace<V>& space);

/// T, with orthonormal columns, and the coarse B for which T B_coarse = B on the aggregates.
template <class V>
struct Tentative {
  OwnedCsr<V> prolongator;
  NearNullSpace<V> coarse;
};

/// It uses up the fine level's vectors. With `has_dense_blocks`, T's are dense too, zeros and all. Blocks.
template <class V>
Tentative<V> fit_near_null_space(Backend& backend, const Aggregates& aggregates, const NearNullSpace<V>& fine,
                                 bool has_dense_blocks);

/// I − ω W Ã, which smooths T. Unless the user gave vectors, Ã is A with its weakest couplings moved to the
/// row's own node, such that Ã B = A B: this keeps the coarse stencils from growing where they need not.
/// There is a scale for each column. With a threshold of 0, Ã is A. Longer rows than those
/// smoothed are the identity's.
template <class V>
OwnedCsr<V> prolongator_smoother(const Csr<V>& matrix, const Couplings& couplings, const RealOf<V>* scales,
                                 const RealOf<V>* weights, double omega, double threshold,
                                 Index longest_smoothed);

/// Only the blocks are sorted, if it has those that are expected.
template <class V>
OwnedCsr<V> adjoint(Backend& backend, const Csr<V>& matrix, BlockShape expected);

/// Aᴴ, nearly. If A is sorted and on one rank, and little of Aᴴ lies outside its pattern, that little is
/// dropped, which saves a sort and most of the memory.
template <class V>
class NearAdjoint {
 public:
  /// Its ghosts are whole nodes. Collective, and blocks.
  NearAdjoint(const Csr<V>& matrix, const HaloPlan& plan, int block);

  Csr<V> view() const { return sorted_ ? sorted_->arrays.view() : Csr<V>{pattern_, mirrored_.data()}; }
  HaloPlan take_plan() { return sorted_ ? std::move(sorted_->plan) : HaloPlan(Ghosts{layout_}); }

 private:
  Pattern pattern_;
  RowLayout layout_;
  Buffer<V> mirrored_;
  std::optional<OwnedRows<V>> sorted_;
};

}  // namespace resolvent::detail
