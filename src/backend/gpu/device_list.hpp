#pragma once

// Which GPUs this process can use. gpu.hpp declares list_devices().

#include "backend/gpu/vendor.hpp"

namespace resolvent::detail::gpu {

/// Whether this process was forked from one that had started the driver, which then refuses all its calls.
bool is_driver_inherited();

inline constexpr const char* inherited_driver =
    "this process was forked from one that had started the GPU's driver; use the CPU here, or start "
    "processes "
    "without fork, as Python's multiprocessing does with 'spawn'";

/// Throws DeviceError, with the cause, unless that GPU can be used.
void require_device(int ordinal);

cudaDeviceProp properties_of(int ordinal);

}  // namespace resolvent::detail::gpu
