#if RESOLVENT_HIP
#include <hip/hip_runtime.h>
#include <roctracer/roctx.h>
#else
#include <nvtx3/nvToolsExt.h>
#endif

#include <string>

#include "backend/gpu/device_list.hpp"
#include "backend/gpu/device_memory.hpp"
#include "backend/gpu/runtime.hpp"
#include "resolvent/error.hpp"

namespace resolvent::detail::gpu {

namespace {

__global__ void probe() {}

#if !RESOLVENT_HIP
[[noreturn]] void refuse_card() {
  clear_last_error();
  int ordinal = 0;
  check(cudaGetDevice(&ordinal), "find the ordinal");
  const cudaDeviceProp card = properties_of(ordinal);
  throw DeviceError(std::string("this build has no kernels for the ") + card.name +
                    ": configure it with -DCMAKE_CUDA_ARCHITECTURES=" +
                    std::to_string(10 * card.major + card.minor) + ", and build it again");
}
#endif

cudaFuncAttributes load_probe() {
  cudaFuncAttributes attributes{};
  const cudaError_t status = cudaFuncGetAttributes(&attributes, reinterpret_cast<const void*>(probe));
#if !RESOLVENT_HIP
  if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorInvalidDeviceFunction) refuse_card();
#endif
  check(status, "load this build's kernels");
  return attributes;
}

}  // namespace

void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  clear_last_error();
  const char* cause = is_driver_inherited() ? inherited_driver : cudaGetErrorString(status);
  const std::string message = std::string("cannot ") + action + " on the GPU: " + cause;
  if (status == cudaErrorMemoryAllocation) throw OutOfMemoryError(message + free_memory_note());
  throw DeviceError(message);
}

PointerHome home_of(const void* pointer) {
  cudaPointerAttributes attributes{};
  const cudaError_t status = cudaPointerGetAttributes(&attributes, pointer);
#if RESOLVENT_HIP && HIP_VERSION_MAJOR < 6
  if (status == hipErrorInvalidValue) {  // Its answer for all memory that it does not know.
    clear_last_error();
    return {.is_plain_host = true};
  }
  check(status, "look up a pointer");
#else
  check(status, "look up a pointer");
  if (attributes.type == cudaMemoryTypeUnregistered) return {.is_plain_host = true};
#endif
  return {.gpu = attributes.type == cudaMemoryTypeDevice ? attributes.device : -1};
}

#if !RESOLVENT_HIP

bool can_overlap_launches() { return load_probe().ptxVersion >= 90; }

void launch_on(cudaStream_t stream, const void* function, Grid grid, const void* argument, bool overlaps) {
  cudaLaunchAttribute overlap{};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t configuration{.gridDim = dim3(grid.teams, grid.columns),
                                         .blockDim = dim3(gpu_team_size),
                                         .stream = stream,
                                         .attrs = &overlap,
                                         .numAttrs = overlaps ? 1U : 0U};
  void* arguments = const_cast<void*>(argument);
  check(cudaLaunchKernelExC(&configuration, function, &arguments), "launch a kernel");
}

void push_range(const char* name) { nvtxRangePushA(name); }
void pop_range() { nvtxRangePop(); }

#else

bool can_overlap_launches() {
  load_probe();
  return false;
}

void launch_on(cudaStream_t stream, const void* function, Grid grid, const void* argument,
               bool /*overlaps*/) {
  if (grid.teams > max_gpu_teams) {
    throw DeviceError("a kernel needs " + std::to_string(grid.teams) + " teams, more than HIP can launch");
  }
  void* arguments = const_cast<void*>(argument);
  check(hipLaunchKernel(function, dim3(grid.teams, grid.columns), dim3(gpu_team_size), &arguments, 0, stream),
        "launch a kernel");
}

void push_range(const char* name) { roctxRangePushA(name); }
void pop_range() { roctxRangePop(); }

#endif

}  // namespace resolvent::detail::gpu
