#pragma once

#include <set>

#include "options/types.hpp"

namespace resolvent::detail {

class Communicator;

/// Throws InputError, naming the option, if a value is out of range or an option would have no effect.
/// `mentioned` holds the whole names of options that count as given even where they have their defaults.
void validate(const SolverOptions& options, const std::set<std::string>& mentioned = {});

/// Throws InputError unless all ranks' options lead them through the same collectives.
void require_same_options(const Communicator& ranks, const SolverOptions& options);

}  // namespace resolvent::detail
