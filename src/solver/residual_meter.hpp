#pragma once

#include <vector>

#include "solver/verdict.hpp"
#include "sparse/csr.hpp"
#include "vector/operator.hpp"

namespace resolvent::detail {

/// Recomputes residuals from the matrix's own values. Its calls block, and allocate no device memory.
template <class V>
struct ResidualMeter {
  const Operator<V>& matrix;
  const Csr<V>* csr;  ///< The arrays behind that product, if there are any.

  // For least squares only.
  const Operator<V>* adjoint = nullptr;
  double matrix_norm = 0;
  V* gradient = nullptr;  ///< Room for Aᴴr.

  /// r = b − Ax. For least squares, r is left with norm 1.
  std::vector<TrueResidual> operator()(Columns<const V> b, Columns<const V> x, Columns<V> r) const;
  /// The same for an r that holds the residual already.
  TrueResidual finish(V* r, double norm) const;

  /// Copies a vector like b, and returns its norm.
  double copy(const V* from, V* to) const;
};

}  // namespace resolvent::detail
