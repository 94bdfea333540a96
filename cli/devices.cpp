#include <fmt/core.h>

#include "commands.hpp"

namespace resolvent::cli {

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
