#pragma once

// The rigid-body modes of a solid, from its stiffness matrix alone.
//
// Let Q hold the symmetric parts of the matrix's blocks, and L their traces. For isotropic elasticity in d
// dimensions, and a field X,
//
//   Xᵀ Q X = ∫ (λ + μ) ((div X)² + tr (∇X)²) / 2 + μ |∇X|²,      Xᵀ L X = ∫ (λ + (d + 1) μ) |∇X|².
//
// At each point the first over the second is greatest where ∇X is a multiple of the identity. So the top
// eigenvector of Q X = θ L X holds the nodes' coordinates, up to an origin and a scale, whatever the
// elements. Both are applied to differences between nodes, which frees the body from its supports.
// Where a body has a soft and a far stiffer material, each has a θ of its own.

#include <optional>

#include "distributed/halo_plan.hpp"
#include "operator/node.hpp"
#include "sparse/csr.hpp"

namespace resolvent::detail {

template <class V>
struct RigidBodyModes {
  Buffer<V> vectors;
  int count = 0;
  int steps = 0;  ///< Of the search.

  Columns<const V> view() const { return {vectors.data(), vectors.size() / count, count}; }
};

/// Nothing if the matrix is not that of a solid with `axes` unknowns a node. It is in joined form, and
/// `product` applies it. Collective, and blocks.
template <class V>
std::optional<RigidBodyModes<V>> find_rigid_body_modes(const Csr<V>& matrix, const HaloPlan& plan, int axes,
                                                       const Operator<V>& product);

}  // namespace resolvent::detail
