#include <string>

#include "backend/gpu/runtime.hpp"
#include "resolvent/error.hpp"

namespace resolvent::detail::gpu {

namespace {

__global__ void probe() {}

}  // namespace

void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Cleared, so that it is not blamed on the user's next launch.
  const std::string message = std::string("cannot ") + action + " on the GPU: " + cudaGetErrorString(status);
  if (status == cudaErrorMemoryAllocation) throw OutOfMemory(message);
  throw DeviceError(message);
}

int kernel_architecture() {
  cudaFuncAttributes attributes;
  check(cudaFuncGetAttributes(&attributes, probe), "load this build's kernels");
  return attributes.ptxVersion;
}

}  // namespace resolvent::detail::gpu
