#pragma once

#include "backend/backend.hpp"

namespace resolvent::detail {

/// What a device can do, going by its stated properties. No clock is read, so they are the same in every run.
struct DeviceRates {
  double bytes_per_second = 1;
  double operations_per_second = 1;  ///< In double precision, without tensor cores.
  double seconds_per_launch = 0;
  bool is_accelerator = false;
};

/// The simulated device has those of an H100.
DeviceRates rates_of(Backend& backend);

/// Of so many of this processor's cores.
DeviceRates rates_of_host(int threads);

}  // namespace resolvent::detail
