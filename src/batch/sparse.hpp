#pragma once

#include "batch/attempts.hpp"
#include "batch/pattern.hpp"
#include "batch/settings.hpp"

namespace resolvent::detail::batch {

/// Chooses among the methods that the settings leave open, and moves on to a stronger one for the systems
/// that fail. The values are in the order of the pattern's distinct entries.
template <class V>
void solve_sparse(Attempts<V>& attempts, BatchPattern& pattern, bool transposes, const Settings& settings);

}  // namespace resolvent::detail::batch
