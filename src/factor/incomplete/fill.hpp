#pragma once

#include "ordering/pattern.hpp"

namespace resolvent::detail::host {

/// The pattern of ILU(levels). A's entries have level 0, and eliminating k gives (i, j) the level
/// level(i, k) + level(k, j) + 1, if that is lower than it had.
Pattern fill_pattern(PatternView pattern, const Order& order, int levels);

}  // namespace resolvent::detail::host
