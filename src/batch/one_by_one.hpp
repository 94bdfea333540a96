#pragma once

// Systems that are too large or too odd for one team go to the solvers for a single system.

#include "batch/analysis.hpp"
#include "batch/attempts.hpp"

namespace resolvent::detail::batch {

template <class V>
void solve_dense_one_by_one(Attempts<V>& attempts);

/// The values are in the order of the pattern, which is that of the systems' transposes if `transposes`.
template <class V>
void solve_sparse_one_by_one(Attempts<V>& attempts, const host::Pattern& pattern, bool transposes);

/// The pivots that sparse LU chooses for one system, unless it finds the matrix singular or not finite.
template <class V>
std::optional<PivotOrder> pivots_of(const Attempts<V>& attempts, int system, const host::Pattern& pattern,
                                    bool transposes);

}  // namespace resolvent::detail::batch
