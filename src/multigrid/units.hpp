#pragma once

// Strength, the smoother and the default near-null space all take the unknowns to be in like units, so that
// a constant is nearly a null vector. Where they are not, these correct the scales g that stand for that
// constant. They need a Hermitian matrix: any other may only have its equations in different units.

#include "distributed/halo_plan.hpp"
#include "multigrid/coarsening/prolongation.hpp"
#include "sparse/csr.hpp"

namespace resolvent::detail {

/// Gives the scales of each field, which is one unknown of every node, a geometric mean of 1. Collective, and
/// blocks.
template <class R>
void balance_fields(const HaloPlan& plan, int block, R* scales);

/// Replaces the scales with a positive near-null vector of each field's own block of A, which it finds by
/// relaxing A g = 0, as in adaptive smoothed aggregation (Brezina and others). It leaves them alone if there
/// is no such vector. A has a diagonal of about 1. Collective, and blocks.
template <class L>
void relax_scales(const Csr<L>& matrix, const HaloPlan& plan, int block, RealOf<L>* scales);

/// The multiplier of a dense constraint is 0 in every near-null vector. With a scale of nearly 0 it is left
/// to the coarsest level, and the smoother, which would diverge on it, sees only the other unknowns.
/// Collective.
template <class L>
void shrink_multipliers(const Csr<L>& matrix, const HaloPlan& plan, RealOf<L>* scales);

/// Marks the rows of the nodes that have such a multiplier. On a small level, their length does not show
/// them.
template <class R>
void mark_multipliers(Backend& backend, const R* smoother_weights, int block, const Buffer<float>& marks);

/// A penalty on some of a node's unknowns would pin them throughout its aggregate. This takes the penalised
/// rows out of the near-null vectors. Collective.
template <class L>
void shrink_penalties(const Csr<L>& matrix, const HaloPlan& plan, const NearNullSpace<L>& space);

}  // namespace resolvent::detail
