#pragma once

// Checked, owning wrappers of the vendor's runtime.

#include <cuda_runtime_api.h>

#include <memory>
#include <type_traits>

namespace resolvent::detail::gpu {

/// Throws DeviceError or OutOfMemory, naming the action ("launch a kernel"), unless the status is success.
void check(cudaError_t status, const char* action);

template <auto Destroy>
struct Destroyer {
  template <class Handle>
  void operator()(Handle handle) const noexcept {
    Destroy(handle);
  }
};

/// Owns a vendor's handle.
template <class Handle, auto Destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Destroy>>;

/// Makes a GPU current for a scope, and then restores the user's choice.
/// If that fails, so does the next call to the runtime, which reports it.
class CurrentDevice {
 public:
  explicit CurrentDevice(int ordinal) noexcept : ordinal_(ordinal), previous_(ordinal) {
    cudaGetDevice(&previous_);
    if (previous_ != ordinal_) cudaSetDevice(ordinal_);
  }
  CurrentDevice(const CurrentDevice&) = delete;
  CurrentDevice& operator=(const CurrentDevice&) = delete;
  ~CurrentDevice() {
    if (previous_ != ordinal_) cudaSetDevice(previous_);
  }

 private:
  int ordinal_;
  int previous_;
};

/// The architecture whose code the current GPU runs, such as 90. Throws if the build holds none for it.
int kernel_architecture();

}  // namespace resolvent::detail::gpu
