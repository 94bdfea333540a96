#pragma once

#include "backend/gpu/gpu_backend.hpp"
#include "backend/gpu/team.cuh"

namespace resolvent::detail::gpu {

/// Waits for the previous kernel's results, and lets the next kernel start up in its turn.
__device__ __forceinline__ void follow_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

template <class Kernel>
__global__ void __launch_bounds__(gpu_team_size, occupancy<Kernel>)
    run(const __grid_constant__ Kernel kernel) {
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
