#pragma once

#include "resolvent/options.hpp"

namespace resolvent::detail {

/// Throws InputError, naming the option, if a value is out of range.
void validate(const SolverOptions& options);

}  // namespace resolvent::detail
