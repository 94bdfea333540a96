#include "backend/gpu/resident.hpp"

#include <limits>

#include "backend/gpu/device_guard.hpp"
#include "backend/gpu/gpu_backend.hpp"

namespace resolvent::detail::gpu {

int most_resident_teams(Backend& backend, const void* function) {
  const int ordinal = as_gpu(backend).ordinal();
  const DeviceGuard current(ordinal);
  int cooperates = 0;
  check(cudaDeviceGetAttribute(&cooperates, cudaDevAttrCooperativeLaunch, ordinal), "describe the GPU");
  int each = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, function, gpu_team_size, 0),
        "size a resident kernel");
  return cooperates != 0 && each > 0 ? backend.teams(std::numeric_limits<int>::max(), each) : 0;
}

void launch_resident(Backend& backend, const void* function, int teams, const void* argument) {
  const DeviceGuard current(as_gpu(backend).ordinal());
  void* arguments = const_cast<void*>(argument);
  check(cudaLaunchCooperativeKernel(function, dim3(teams), dim3(gpu_team_size), &arguments, 0,
                                    as_gpu(backend).stream()),
        "launch a resident kernel");
}

}  // namespace resolvent::detail::gpu
