#pragma once

#include <vector>

#include "krylov/iteration.hpp"
#include "solver/verdict.hpp"
#include "sparse/csr.hpp"

namespace resolvent::detail {

/// The loop around a Krylov method: r = b − Ax from the matrix's own values; stop if the verdict says so;
/// else solve A d = r / ‖r‖, add ‖r‖ d to x, and repeat. It works in the method's vectors, and allocates
/// none.
template <class V>
struct CheckedSolve {
  Csr<V> csr;
  const Operator<V>& true_matrix;          ///< The product with those arrays.
  const Operator<V>* left_preconditioner;  ///< Not null if the method runs on M⁻¹A.
  Iteration<V>& method;
  Verdict::Rules rules;
  bool use_initial_guess;
  Monitor monitor;  ///< May be empty.

  /// For at most as many columns as the method has. Blocks.
  std::vector<Verdict> operator()(Columns<const V> b, Columns<V> x) const;

 private:
  Verdict begin(int column, const V* b, V* x) const;
  double find_residual(int column, const V* b, const V* x) const;
  double normalise_residual(int column, double norm) const;
  void correct(int column, const V* b, V* x, double scale, Verdict& verdict) const;
};

}  // namespace resolvent::detail
