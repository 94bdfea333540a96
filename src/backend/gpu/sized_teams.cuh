#pragma once

// The GPU's side of backend/sized_teams.hpp.

#include "backend/gpu/device_guard.hpp"
#include "backend/gpu/gpu_backend.hpp"
#include "backend/sized_teams.hpp"

namespace resolvent::detail::gpu {

template <class Kernel>
__global__ void __launch_bounds__(Kernel::max_threads, Kernel::occupancy)
    run_sized(const RV_GRID_CONSTANT Kernel kernel) {
  extern __shared__ uint4 sized_team_memory[];
  kernel(SizedTeam{static_cast<int>(blockIdx.x), static_cast<int>(gridDim.x),
                   reinterpret_cast<std::byte*>(sized_team_memory)});
}

inline int shared_bytes_limit([[maybe_unused]] int ordinal) {
  int bytes = 64 << 10;
#if !RESOLVENT_HIP
  check(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, ordinal), "describe the GPU");
#endif
  return bytes;
}

template <class Kernel>
void launch_sized(Backend& backend, SizedGrid grid, const Kernel& kernel) {
  const int ordinal = as_gpu(backend).ordinal();
  const DeviceGuard current(ordinal);
  const auto* function = reinterpret_cast<const void*>(run_sized<Kernel>);
  void* argument = const_cast<Kernel*>(&kernel);
  const auto bytes = static_cast<std::size_t>(grid.shared_bytes);
#if RESOLVENT_HIP
  const auto launch = hipLaunchKernel;
#else
  cudaError_t (*const launch)(const void*, dim3, dim3, void**, std::size_t, cudaStream_t) = cudaLaunchKernel;
  // The setting is the process's, so every context asks for the same.
  check(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             shared_bytes_limit(ordinal)),
        "give a kernel its shared memory");
#endif
  check(launch(function, dim3(grid.teams), dim3(grid.threads), &argument, bytes, as_gpu(backend).stream()),
        "launch a kernel");
}

}  // namespace resolvent::detail::gpu

/// As RV_GPU_KERNEL, for launch_sized().
#define RV_GPU_SIZED_KERNEL(...) template void gpu::launch_sized(Backend&, SizedGrid, const __VA_ARGS__&);
