#pragma once

#include "ordering/pattern.hpp"

namespace resolvent::detail::host {

/// Whether some order of the rows leaves an entry in every place of the diagonal. The pattern need not have
/// one there now.
bool has_perfect_matching(PatternView pattern);

}  // namespace resolvent::detail::host
