#pragma once

// Kernels whose teams stay on the device through many phases, which saves a launch for each. The kernel has:
//   begin(team)              returns what the team keeps between phases
//   run(team, kept, phase)   returns whether another phase follows, and the same in every team
//   end(team, kept)
// Teams learn of each other's earlier phases only through SharedWords.

#include <vector>

#include "backend/gpu/gpu.hpp"
#include "backend/gpu/resident.hpp"
#include "backend/simulated/simulated_backend.hpp"
#include "core/shared_words.hpp"

namespace resolvent::detail {

/// Whether so many teams fit on the device at once. Each thread must also be able to read one team's sum.
template <class Kernel>
bool can_be_resident(Backend& backend, Index teams) {
  if (teams < 1 || teams > gpu_team_size) return false;
  if constexpr (gpu::is_built) {
    if (backend.device() == Device::gpu)
      return teams <= gpu::most_resident_teams(backend, gpu::resident_function<Kernel>());
  }
  return backend.device() == Device::simulated;
}

/// On an accelerator only.
template <class Kernel>
void launch_resident(Backend& backend, int count, const Kernel& kernel) {
  if (backend.device() == Device::simulated) {
    static_cast<SimulatedBackend&>(backend).enqueue([count, kernel] {
      const auto team = [count](int index) { return cpu::Team(index, count, 0); };
      std::vector<decltype(kernel.begin(team(0)))> kept(count);
      for (int k = 0; k < count; ++k) kept[k] = kernel.begin(team(k));
      bool goes_on = true;
      for (int phase = 0; goes_on; ++phase) {
        for (int k = 0; k < count; ++k) goes_on = kernel.run(team(k), kept[k], phase);
      }
      for (int k = 0; k < count; ++k) kernel.end(team(k), kept[k]);
    });
  } else if constexpr (gpu::is_built) {
    gpu::launch_resident(backend, gpu::resident_function<Kernel>(), count, &kernel);
  }
}

}  // namespace resolvent::detail
