// As much of NVIDIA's driver and runtime as DeviceGuard calls, for a machine with any number of GPUs.

#include "platform/fake_driver.hpp"

#include "backend/gpu/vendor.hpp"

namespace resolvent::testing {

FakeDriver& fake_driver() {
  static FakeDriver driver;
  return driver;
}

}  // namespace resolvent::testing

using resolvent::testing::fake_driver;

extern "C" {

int cuCtxGetCurrent(void** context) {
  *context = fake_driver().current;
  return 0;
}

int cuCtxSetCurrent(void* context) {
  fake_driver().current = static_cast<int*>(context);
  return 0;
}

cudaError_t cudaGetDevice(int* device) {
  *device = fake_driver().current != nullptr ? *fake_driver().current : 0;
  return cudaSuccess;
}

/// Since CUDA 12 this opens the GPU.
cudaError_t cudaSetDevice(int device) {
  fake_driver().current = &fake_driver().opened.try_emplace(device, device).first->second;
  return cudaSuccess;
}
}
