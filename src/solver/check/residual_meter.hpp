#pragma once

#include <functional>
#include <vector>

#include "operator/equilibration.hpp"
#include "solver/check/verdict.hpp"

namespace resolvent::detail {

/// Recomputes residuals from the matrix's own values. Its calls are collective and block. They allocate no
/// device memory, but for subtract_precisely() in double precision on several ranks.
template <class V>
struct ResidualMeter {
  CheckedMatrix<V> matrix;
  RowWeights weights;
  Index all_rows;  ///< Of all ranks.

  // For least squares only.
  const Operator<V>* adjoint = nullptr;
  double matrix_norm = 0;
  V* gradient = nullptr;  ///< Room for Aᴴr.

  /// r = b − Ax in double precision, for a dense matrix in single. Empty for any other.
  std::function<void(Columns<const V> b, Columns<const V> x, Columns<V> r)> subtract_dense{};

  Backend& backend() const { return matrix.product.backend(); }
  const Communicator& ranks() const { return matrix.product.ranks(); }
  Index rows() const { return matrix.product.rows(); }
  /// That of the sums in a residual.
  double summing_epsilon() const { return doubles_precision() ? epsilon<double> : epsilon<V>; }

  /// r = b − Ax. For least squares, r is left with norm 1. An x that is not finite gives a norm of NaN.
  std::vector<TrueResidual> operator()(Columns<const V> b, Columns<const V> x, Columns<V> r) const;
  /// Adds the slope, for an r that holds the residual already.
  TrueResidual finish(V* r, TrueResidual residual) const;

  /// Copies a vector like b, and measures it as the residual of x = 0.
  TrueResidual copy(const V* from, V* to) const;
  /// Of a vector like x.
  double largest_entry(const V* x) const;

  bool doubles_precision() const { return matrix.blocks != nullptr || subtract_dense; }
  /// r = b − Ax alone, in twice the precision if doubles_precision().
  void subtract_precisely(const V* b, const V* x, V* r) const;
};

}  // namespace resolvent::detail
