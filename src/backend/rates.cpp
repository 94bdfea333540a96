#include "backend/rates.hpp"

#include <cmath>

#include "backend/cpu/threads.hpp"
#include "backend/gpu/gpu.hpp"
#include "backend/gpu/stated_rates.hpp"

namespace resolvent::detail {

/// A processor states neither rate. A core at 3 GHz has two units that multiply and add a vector each. It
/// streams about 12 GB/s, and the memory's channels keep many cores from adding that up.
DeviceRates rates_of_host(int threads) {
  const InstructionSet set = best_instruction_set();
  const double lanes = set == InstructionSet::avx512 ? 8 : set == InstructionSet::avx2 ? 4 : 1;
  return {.bytes_per_second = 12e9 * std::pow(threads, 0.8),
          .operations_per_second = 3e9 * 4 * lanes * threads,
          .seconds_per_launch = threads > 1 ? 1e-6 : 0.2e-6};
}

/// A copy reaches nine tenths of a GPU's stated bandwidth.
DeviceRates rates_of(Backend& backend) {
  if (!backend.is_accelerator()) return rates_of_host(Threads(backend).count());
  gpu::StatedRates stated{.bytes_per_second = 3.35e12, .operations_per_second = 3.3e13};
  if constexpr (gpu::is_built) {
    if (backend.device() == Device::gpu) stated = gpu::stated_rates(backend);
  }
  return {0.9 * stated.bytes_per_second, stated.operations_per_second, 3e-6, true};
}

}  // namespace resolvent::detail
