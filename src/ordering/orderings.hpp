#pragma once

// Orderings of the graph of A + Aᵀ. The same pattern always gives the same order.

#include "ordering/pattern.hpp"

namespace resolvent::detail::host {

/// Narrows the band.
Order reverse_cuthill_mckee(PatternView pattern);

/// Reduces fill, by Eigen's AMD.
Order approximate_minimum_degree(PatternView pattern);

/// Bounds the fill of LU whichever rows are pivots, by Eigen's COLAMD. This one orders the graph of AᵀA.
Order column_minimum_degree(PatternView pattern);

/// Reduces fill, by METIS. Throws InputError in a build without it, or if the graph overflows its indices.
Order nested_dissection(PatternView pattern);

bool has_nested_dissection();

}  // namespace resolvent::detail::host
