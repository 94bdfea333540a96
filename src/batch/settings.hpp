#pragma once

#include "batch/check.hpp"
#include "resolvent/options.hpp"

namespace resolvent::detail::batch {

/// What the options ask of a batch.
struct Settings {
  /// Throws InputError for an option that would have no effect.
  Settings(const SolverOptions& options, Index rows, bool is_sparse, bool is_single);

  bool names_iteration() const;
  bool names_factors() const { return (method || preconditioner) && !names_iteration(); }

  std::optional<Method> method;
  std::optional<Preconditioner> preconditioner;
  Tolerances tolerances;
  int max_iterations;
  bool uses_guess;
  bool throws_on_failure;
};

}  // namespace resolvent::detail::batch
