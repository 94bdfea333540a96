#pragma once

#include <span>
#include <vector>

#include "krylov/iteration.hpp"
#include "precondition/null_space.hpp"
#include "solver/residual_meter.hpp"
#include "solver/watchers.hpp"

namespace resolvent::detail {

/// The loop around a Krylov method: r = b − Ax from the matrix's own values; stop if the verdict says so;
/// else solve A d = r / ‖r‖, add ‖r‖ d to x, and repeat. It works in the method's vectors, and allocates
/// none.
template <class V>
struct CheckedSolve {
  ResidualMeter<V> meter;
  Index unknowns;
  const Operator<V>* left_preconditioner;  ///< Not null if the method runs on M⁻¹A.
  Iteration<V>& method;
  Verdict::Rules rules;
  bool use_initial_guess;
  Watchers watchers;

  const Subspace<V>* null_space;    ///< Of A, or null. x has no part in it.
  const Subspace<V>* beyond_range;  ///< That of Aᴴ, or null. b loses its part in it,
  V* projected_rhs;                 ///< in this copy.

  /// For at most as many columns as the method has. Blocks.
  std::vector<Verdict> operator()(Columns<const V> b, Columns<V> x) const;

 private:
  Backend& backend() const { return meter.matrix.backend(); }
  Index rows() const { return meter.matrix.rows(); }

  Columns<const V> project(Columns<const V> b) const;
  Verdict begin(int column, const V* b, V* x) const;
  double normalise_residual(int column, double norm) const;
  std::vector<TrueResidual> preview_residuals(Columns<const V> b, Columns<const V> x,
                                              std::span<const double> scales) const;
  void correct(int first, int last, Columns<const V> b, Columns<V> x, std::span<const double> scales,
               std::span<Verdict> verdicts) const;
};

}  // namespace resolvent::detail
