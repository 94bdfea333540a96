#pragma once

#include "batch/attempts.hpp"

namespace resolvent::detail::batch {

/// The fastest kernel that holds the systems, and then a closer look at those that it leaves in doubt.
template <class V>
void solve_dense(Attempts<V>& attempts, bool is_cholesky);

}  // namespace resolvent::detail::batch
