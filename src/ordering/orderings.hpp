#pragma once

// Orderings of a graph, which is a symmetric pattern such as that of A + Aᵀ. It need not have its diagonal.
// The same graph always gives the same order.

#include "ordering/column_counts.hpp"

namespace resolvent::detail::host {

/// Up to this size, minimum degree is tried before dissection.
inline constexpr Index few_rows = 10'000;

/// Narrows the band.
Order reverse_cuthill_mckee(PatternView graph);

/// Reduces fill, by AMD.
Order approximate_minimum_degree(PatternView graph, const FactorWatch& watch = {});

/// The tree of AMD or of nested dissection, whichever suits the graph. The back end is a CPU's. If each
/// unknown is given a partner, which may be itself, the two are ordered as one unless such pairs are few
/// (Duff and Pralet, SIAM J. Matrix Anal. Appl. 27(2), 2005).
EliminationTree least_fill_ordering(Backend& cpu, PatternView graph,
                                    std::span<const LocalIndex> partners = {}, const FactorWatch& watch = {});

}  // namespace resolvent::detail::host
