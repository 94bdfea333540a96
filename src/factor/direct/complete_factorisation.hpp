#pragma once

// LU, Cholesky and LDLᵀ, on every back end.

#include "factor/direct/panels.hpp"
#include "factor/factorisation.hpp"

namespace resolvent::detail {

template <class V>
class ScaledFactorisation : public Factorisation<V> {
 public:
  /// The row or the column of A for each unknown of the sweeps, in device memory.
  virtual const StepOrigin* origins(bool of_columns) const = 0;

 protected:
  using Factorisation<V>::Factorisation;
};

/// The factors' scalar is S. The analysis awaits the first values.
template <class V, class S>
std::unique_ptr<ScaledFactorisation<V>> make_scaled_factorisation(Backend& backend, const Pattern& matrix,
                                                                  const FactorPlan& plan);

}  // namespace resolvent::detail
