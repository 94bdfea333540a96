#pragma once

#include <type_traits>

#include "resolvent/options.hpp"

namespace resolvent::detail {

/// Throws InputError, naming the option, if a value is out of range or two options conflict.
void validate(const SolverOptions& options);

/// The one named; else gamg if there are options for it, lu for preonly, ilu if there are options for
/// factors, and otherwise jacobi.
Preconditioner sparse_preconditioner(const SolverOptions& options);

/// Whether it takes FactorOptions.
bool is_factorisation(Preconditioner preconditioner);

/// Whether it is a complete factorisation.
inline bool is_direct(Preconditioner kind) {
  return kind == Preconditioner::lu || kind == Preconditioner::cholesky;
}

template <class R>
double relative_tolerance(const SolverOptions& options) {
  return options.relative_tolerance.value_or(std::is_same_v<R, float> ? 1e-5 : 1e-8);
}

}  // namespace resolvent::detail
