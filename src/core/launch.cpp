#include "core/launch.hpp"

namespace resolvent::detail {

void launch_on_host(Backend& backend, Grid grid, const cpu::KernelCode& code, const void* kernel) {
  if (backend.device() == Device::cpu) return static_cast<CpuBackend&>(backend).run(grid, code, kernel);
  auto& simulated = static_cast<SimulatedBackend&>(backend);
  const auto* bytes = static_cast<const std::byte*>(kernel);
  simulated.enqueue([&simulated, grid, code, copy = std::vector(bytes, bytes + code.kernel_bytes)] {
    simulated.processor().run(grid, code, copy.data());
  });
}

}  // namespace resolvent::detail
