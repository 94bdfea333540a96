#pragma once

#include "eigenpairs/pencil.hpp"

namespace resolvent::detail {

/// One way to find the pairs at an end of the spectrum.
struct EigenAttempt {
  EigenMethod method = EigenMethod::lobpcg;
  /// For LOBPCG. With `none` it gets the rows' sizes, and when this is empty whatever a Solver finds
  /// likeliest.
  std::optional<Preconditioner> preconditioner{};
  std::optional<Index> most_steps{};  ///< After them the next attempt takes over.
};

/// What the attempts must keep to.
struct EigenRequest {
  Index count = 0;
  SpectrumEnd end = 1;
  std::optional<EigenMethod> method{};
  bool has_hints = false;
  bool may_factor = true;
};

/// The attempts in their order, by the linear solvers' cost model. Each may take about as long as the next
/// would, and the last has no limit. All ranks get the same.
template <class T>
std::vector<EigenAttempt> plan_attempts(const Pencil<T>& pencil, const EigenRequest& request);

}  // namespace resolvent::detail
