#pragma once

#include "backend/backend.hpp"
#include "solver/automatic/traits.hpp"
#include "sparse/csr.hpp"

namespace resolvent::detail {

/// From the first levels of a breadth-first search, in a square pattern on the device. Blocks.
Growth measure_growth(Backend& backend, const Pattern& graph);

}  // namespace resolvent::detail
