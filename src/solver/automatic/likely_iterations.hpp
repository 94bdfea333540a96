#pragma once

// The iterations that a preconditioner is likely to need for eight digits, going by the matrix's structure.
// They only decide what is tried first, and for how long.

#include "solver/automatic/cost_model.hpp"

namespace resolvent::detail {

/// Whether the root mean square of the rows' lengths is over twice their mean.
bool has_hubs(const ProblemSize& size, const MatrixTraits& traits);

class LikelyIterations {
 public:
  LikelyIterations(const ProblemSize& size, const MatrixTraits& traits, const Growth& growth);

  double jacobi() const;
  bool has_one_slow_mode() const;
  /// With BiCGStab, from Jacobi's.
  static double incomplete_factors(double with_jacobi);
  double multigrid() const;
  double field_split() const;
  /// AMS and CPR.
  static double auxiliary_space() { return 50; }

 private:
  /// Across the domain, for Helmholtz's equation. 0 for any other.
  double wavelengths() const;
  double hardness() const;

  const MatrixTraits& traits_;
  bool is_expander_;
  double neighbours_;
  double diameter_;  // Of the graph, in rows.
};

}  // namespace resolvent::detail
