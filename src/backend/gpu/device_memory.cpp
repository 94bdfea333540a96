#include "backend/gpu/device_memory.hpp"

#include <fmt/core.h>

#include "backend/cpu/host_memory.hpp"
#include "backend/gpu/device_guard.hpp"
#include "backend/gpu/gpu_backend.hpp"
#include "resolvent/error.hpp"

namespace resolvent::detail::gpu {

std::string free_memory_note() {
  std::size_t free = 0;
  std::size_t total = 0;
  if (cudaMemGetInfo(&free, &total) != cudaSuccess) return "";
  return fmt::format("; {} of {} are free", format_bytes(static_cast<Index>(free)),
                     format_bytes(static_cast<Index>(total)));
}

void refuse_allocation(Backend& backend, Index bytes) {
  const DeviceGuard current(as_gpu(backend).ordinal());
  clear_last_error();
  throw OutOfMemoryError(
      fmt::format("out of GPU memory: {} more were needed, with {} in use by this context{}",
                  format_bytes(bytes), format_bytes(backend.counters().bytes_in_use), free_memory_note()));
}

std::shared_ptr<void> allocate_mappable(Backend& backend, Index bytes) {
  if (bytes == 0) return nullptr;
  const int ordinal = as_gpu(backend).ordinal();
  const DeviceGuard current(ordinal);
  void* pointer = nullptr;
  const cudaError_t status = cudaMalloc(&pointer, bytes);
  if (status == cudaErrorMemoryAllocation) refuse_allocation(backend, bytes);
  check(status, "allocate memory");
  return {pointer, [ordinal](void* memory) {
            const DeviceGuard freeing(ordinal);
            static_cast<void>(cudaFree(memory));
          }};
}

}  // namespace resolvent::detail::gpu
