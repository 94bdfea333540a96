#pragma once

// Orderings of a graph, which is a symmetric pattern such as that of A + Aᵀ. The same graph always gives the
// same order.

#include "ordering/column_counts.hpp"

namespace resolvent::detail::host {

/// Up to this size, minimum degree is tried before dissection.
inline constexpr Index few_rows = 10'000;

/// Narrows the band.
Order reverse_cuthill_mckee(PatternView graph);

/// Reduces fill, by AMD.
Order approximate_minimum_degree(PatternView graph, const FactorWatch& watch = {});

/// Reduces fill, and on a large mesh far more than AMD does.
Order nested_dissection(PatternView graph, Threads threads = {}, const FactorWatch& watch = {});

/// The tree of whichever of the last two suits the graph. If each unknown is given a partner, which may be
/// itself, the two are ordered as one (Duff and Pralet, SIAM J. Matrix Anal. Appl. 27(2), 2005).
EliminationTree least_fill_ordering(PatternView graph, Threads threads,
                                    std::span<const LocalIndex> partners = {}, const FactorWatch& watch = {});

}  // namespace resolvent::detail::host
