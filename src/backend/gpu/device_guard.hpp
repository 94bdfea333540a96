#pragma once

namespace resolvent::detail::gpu {

/// Makes a GPU current for a scope, and then leaves the thread as the user had it, without opening any other
/// GPU. If that fails, so does the next call to the runtime, which reports it.
///
/// Every call to the runtime needs one, even a wait or a destruction: on a thread with no current GPU, the
/// runtime would open GPU 0.
class DeviceGuard {
 public:
  explicit DeviceGuard(int ordinal) noexcept;
  DeviceGuard(const DeviceGuard&) = delete;
  DeviceGuard& operator=(const DeviceGuard&) = delete;
  ~DeviceGuard();

 private:
  bool restores_ = false;
#if RESOLVENT_HIP
  int previous_ = 0;
#else
  void* previous_ = nullptr;  // The driver's context, which is null until the thread uses a GPU.
#endif
};

}  // namespace resolvent::detail::gpu
