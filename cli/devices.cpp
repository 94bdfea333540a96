#include <fmt/core.h>

#include "commands.hpp"

namespace resolvent::cli {

// Opening a GPU takes as long as a thousand products of this size take on the CPU.
Context open_device(std::optional<Device> device, double multiply_adds_in_a_product) {
  constexpr double repays_opening_a_gpu = 300'000;
  if (!device) return multiply_adds_in_a_product > repays_opening_a_gpu ? Context::best() : Context::cpu();
  if (device == Device::cpu) return Context::cpu();
  if (device == Device::simulated) return Context::simulated();
  try {
    return Context::gpu();
  } catch (const DeviceError& error) {
    throw InputError(std::string("--device gpu: ") + error.what());
  }
}

void devices() {
  fmt::print("cpu    {}\n", Context::cpu().description());
  const std::vector<GpuInfo> gpus = list_gpus();
  for (const GpuInfo& gpu : gpus) {
    fmt::print("gpu {}  {}, {:.1f} GiB\n", gpu.ordinal, gpu.name,
               static_cast<double>(gpu.memory_bytes) / 0x1p30);
  }
  if (gpus.empty()) fmt::print("gpu    none\n");
}

}  // namespace resolvent::cli
