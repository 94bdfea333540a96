#pragma once

#include "backend/gpu/gpu_backend.hpp"
#include "backend/gpu/team.cuh"

namespace resolvent::detail::gpu {

/// To HIP the second bound counts warps for each SIMD. CDNA has four SIMDs, and there a team has four warps.
template <class Kernel>
__global__ void __launch_bounds__(gpu_team_size, occupancy<Kernel>)
    run(const RV_GRID_CONSTANT Kernel kernel) {
  follow_previous_kernel();
  kernel(Team{});
}

template <class Kernel>
void launch(Backend& backend, Grid grid, const Kernel& kernel) {
  as_gpu(backend).launch(reinterpret_cast<const void*>(run<Kernel>), grid, &kernel);
}

}  // namespace resolvent::detail::gpu

/// Compiles a team kernel for the GPU. Use it in a .cu file, in namespace resolvent::detail.
#define RV_GPU_KERNEL(...) template void gpu::launch(Backend&, Grid, const __VA_ARGS__&);
