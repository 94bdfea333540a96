#pragma once

#include "backend/backend.hpp"

namespace resolvent::detail::gpu {

struct StatedRates {
  double bytes_per_second = 0;
  double operations_per_second = 0;  ///< In double precision, without tensor cores.
  double single_over_double = 2;
};

/// From the card's clocks, the width of its bus and its multiprocessors.
StatedRates stated_rates(Backend& backend);

/// Whether the card computes in double precision at a small fraction of its rate in single, as those for
/// graphics do.
bool has_slow_doubles(Backend& backend);

}  // namespace resolvent::detail::gpu
