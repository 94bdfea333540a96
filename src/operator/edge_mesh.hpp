#pragma once

#include "core/scalar.hpp"
#include "resolvent/sparse_matrix.hpp"

namespace resolvent::detail {

/// The mesh behind a matrix of lowest-order edge elements.
template <class V>
struct EdgeMesh {
  using T = std::conditional_t<is_complex<V>, std::complex<RealOf<V>>, V>;

  /// Throws InputError unless the two fit each other and the unknowns. Collective.
  EdgeMesh(const RowLayout& unknowns, const SparseMatrix<T>& given_gradient,
           const DenseMatrix<T>& coordinates);

  int axes() const { return static_cast<int>(edge_vectors.cols()); }

  SparseMatrix<T> gradient;
  /// The gradient times the coordinates. A row is zero if one of its edge's vertices was left out.
  DenseMatrix<T> edge_vectors;
};

}  // namespace resolvent::detail
