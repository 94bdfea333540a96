#pragma once

// SolverOptions as a tree: its children, their defaults, and the properties of the whole.

#include <functional>

#include "options/types.hpp"

namespace resolvent::detail {

/// The options that were given under each prefix.
std::map<std::string, std::shared_ptr<const SolverOptions>, std::less<>> children_of(
    const SolverOptions& options);
/// Empty options if none were given under it.
SolverOptions child_of(const SolverOptions& options, std::string_view prefix);

/// The one named; else, of those that their options imply, the first that takes most of the options given.
std::optional<Preconditioner> implied_preconditioner(const SolverOptions& options);

/// Whether a child's options name a method that does more than apply its preconditioner.
inline bool iterates(const SolverOptions& options) {
  return options.method && type_of(*options.method).iterates;
}

/// Those of the options' method, or none if they name none.
Demands demands_of(const SolverOptions& options);

/// The solver under a prefix. If it does not iterate, the demands on its parent are passed on. Its default
/// preconditioner is the one given, or else `icc` where that must be Hermitian, and `ilu` where not.
Branch solver_branch(std::string prefix, SolverOptions options, Demands on_parent,
                     std::optional<Preconditioner> by_default = {});

/// The options' preconditioner must be set, here and below.
std::vector<Branch> branches_of(const SolverOptions& options, Demands demands);
PreconditionerProperties properties_of(const SolverOptions& options, Demands demands);

/// Calls `visit` for the root and for each node below it, with the whole prefix in the branch.
void for_each_node(const Branch& root, const std::function<void(const Branch&)>& visit);

template <class R>
double relative_tolerance(const SolverOptions& options) {
  return options.relative_tolerance.value_or(std::is_same_v<R, float> ? 1e-5 : 1e-8);
}

}  // namespace resolvent::detail
