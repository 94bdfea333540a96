#pragma once

// Checks of single arguments, and the meaning of the constants.

#include <fmt/core.h>

#include <limits>
#include <optional>

#include "resolvent/context.hpp"
#include "resolvent/error.hpp"
#include "resolvent/resolvent.h"

namespace resolvent::c_api {

inline constexpr double no_number = std::numeric_limits<double>::quiet_NaN();
/// No count of bytes overflows below it.
inline constexpr Index largest_count = Index{1} << 56;

template <class Pointee>
Pointee* required(Pointee* pointer, const char* name) {
  if (pointer == nullptr) throw InputError(fmt::format("{} is NULL", name));
  return pointer;
}

inline const char* text_or_empty(const char* text) { return text != nullptr ? text : ""; }

[[noreturn]] inline void refuse_constant(const char* name, int value, const char* type) {
  throw InputError(fmt::format("{} is {}, which is no {}", name, value, type));
}

inline Index checked_count(Index count) {
  if (count < 0) throw InputError(fmt::format("count is {}, which is negative", count));
  return count;
}

inline void require_size_within(const char* name, Index size, Index most) {
  if (size < 0 || size > most) throw InputError(fmt::format("{} is {}, not from 0 to {}", name, size, most));
}

/// Empty for RESOLVENT_DEVICE_AUTO.
inline std::optional<Device> device_of(resolvent_device device) {
  if (device == RESOLVENT_DEVICE_AUTO) return std::nullopt;
  if (device == RESOLVENT_DEVICE_CPU) return Device::cpu;
  if (device == RESOLVENT_DEVICE_GPU) return Device::gpu;
  if (device == RESOLVENT_DEVICE_SIMULATED) return Device::simulated;
  refuse_constant("device", device, "resolvent_device");
}

inline resolvent_device device_constant(Device device) {
  if (device == Device::cpu) return RESOLVENT_DEVICE_CPU;
  return device == Device::gpu ? RESOLVENT_DEVICE_GPU : RESOLVENT_DEVICE_SIMULATED;
}

/// The CPU would follow a GPU's pointer, and crash.
inline Memory memory_of(resolvent_memory memory, const Context& context) {
  if (memory == RESOLVENT_MEMORY_HOST) return Memory::host;
  if (memory != RESOLVENT_MEMORY_DEVICE) refuse_constant("memory", memory, "resolvent_memory");
  if (context.device() == Device::cpu)
    throw InputError("memory is RESOLVENT_MEMORY_DEVICE, but the context is on the CPU");
  return Memory::device;
}

/// Returns use(T{}), for the scalar T that the constant names.
template <class Use>
auto with_scalar(resolvent_scalar_type scalar_type, Use use) {
  if (scalar_type == RESOLVENT_FLOAT) return use(float{});
  if (scalar_type == RESOLVENT_DOUBLE) return use(double{});
  if (scalar_type == RESOLVENT_COMPLEX_FLOAT) return use(std::complex<float>{});
  if (scalar_type == RESOLVENT_COMPLEX_DOUBLE) return use(std::complex<double>{});
  refuse_constant("scalar_type", scalar_type, "resolvent_scalar_type");
}

}  // namespace resolvent::c_api
