#include "backend/gpu/device_list.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>

#include "backend/gpu/gpu.hpp"
#include "backend/gpu/runtime.hpp"
#include "resolvent/error.hpp"

namespace resolvent::detail::gpu {

namespace {

constexpr const char* missing_driver =
    RESOLVENT_HIP ? "the AMD driver is missing or too old" : "the NVIDIA driver is missing or too old";

/// The process that has started the driver, or is starting it; else 0.
std::atomic<pid_t> driver_process = 0;

struct DeviceCount {
  int devices = 0;
  const char* failure = nullptr;
};

DeviceCount count_devices() {
  if (is_driver_inherited()) return {.failure = inherited_driver};
  driver_process = getpid();
  int devices = 0;
  const cudaError_t status = cudaGetDeviceCount(&devices);
  if (status == cudaSuccess) return {devices};
  driver_process = 0;
  return {.failure = status == cudaErrorInsufficientDriver ? missing_driver : cudaGetErrorString(status)};
}

}  // namespace

bool is_driver_inherited() {
  const pid_t process = driver_process;
  return process != 0 && process != getpid();
}

void require_device(int ordinal) {
  const auto [devices, failure] = count_devices();
  if (failure != nullptr) throw DeviceError(fmt::format("no GPU can be used: {}", failure));
  if (ordinal < 0 || ordinal >= devices) {
    throw DeviceError(fmt::format("there is no GPU {}: this machine has {}", ordinal, devices));
  }
}

cudaDeviceProp properties_of(int ordinal) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, ordinal), "read the properties");
  return properties;
}

std::vector<GpuInfo> list_devices() {
  std::vector<GpuInfo> devices;
  for (int ordinal = 0, count = count_devices().devices; ordinal < count; ++ordinal) {
    const cudaDeviceProp properties = properties_of(ordinal);
    devices.push_back({ordinal, properties.name, static_cast<Index>(properties.totalGlobalMem)});
  }
  return devices;
}

}  // namespace resolvent::detail::gpu
