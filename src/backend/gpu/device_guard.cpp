#include "backend/gpu/device_guard.hpp"

#include <dlfcn.h>

#include "backend/gpu/vendor.hpp"

namespace resolvent::detail::gpu {

#if RESOLVENT_HIP

DeviceGuard::DeviceGuard(int ordinal) noexcept {
  restores_ = cudaGetDevice(&previous_) == cudaSuccess && previous_ != ordinal;
  if (restores_) static_cast<void>(cudaSetDevice(ordinal));
}

DeviceGuard::~DeviceGuard() {
  if (restores_) static_cast<void>(cudaSetDevice(previous_));
}

#else

namespace {

/// The runtime answers GPU 0 for a thread that has chosen none, and cudaSetDevice(0) would open that GPU.
/// Only the driver can tell that a thread has no context, and can put it back so. It is not linked, since a
/// GPU build starts without it.
struct DriverContexts {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY);
  int (*get_current)(void**) = reinterpret_cast<int (*)(void**)>(dlsym(driver, "cuCtxGetCurrent"));
  int (*set_current)(void*) = reinterpret_cast<int (*)(void*)>(dlsym(driver, "cuCtxSetCurrent"));
};

/// A guard is made only for a GPU that the driver has listed.
const DriverContexts& driver_contexts() {
  static const DriverContexts contexts;
  return contexts;
}

}  // namespace

DeviceGuard::DeviceGuard(int ordinal) noexcept {
  driver_contexts().get_current(&previous_);
  int current = -1;
  if (previous_ != nullptr && cudaGetDevice(&current) == cudaSuccess && current == ordinal) return;
  static_cast<void>(cudaSetDevice(ordinal));
  // A thread with no context would use GPU 0 anyway, so that one stays, which saves later calls the switch.
  restores_ = previous_ != nullptr || ordinal != 0;
}

DeviceGuard::~DeviceGuard() {
  if (restores_) driver_contexts().set_current(previous_);
}

#endif

}  // namespace resolvent::detail::gpu
