#pragma once

#include "backend/backend.hpp"

namespace resolvent::detail::gpu {

/// Whether the card computes in double precision at a small fraction of its rate in single, as those for
/// graphics do.
bool has_slow_doubles(Backend& backend);

}  // namespace resolvent::detail::gpu
