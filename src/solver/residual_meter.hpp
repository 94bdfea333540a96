#pragma once

#include <vector>

#include "solver/kernels.hpp"
#include "solver/verdict.hpp"
#include "sparse/split/joined_rows.hpp"

namespace resolvent::detail {

/// Recomputes residuals from the matrix's own values. Its calls are collective and block. On one rank they
/// allocate no device memory.
template <class V>
struct ResidualMeter {
  const Operator<V>& matrix;
  const SplitCsr<V>* blocks;  ///< The arrays behind that product, if there are any.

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

 private:
  double measure(Index length, const FormResidual<V>& form) const;
  void subtract_in_double(const V* b, const V* x, V* r) const;
};

}  // namespace resolvent::detail
