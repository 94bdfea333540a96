#pragma once

#include <functional>

#include "backend/gpu/gpu_backend.hpp"

namespace resolvent::detail {

/// A second stream, on which messages move while the back end's own computes. Events fork and join it, so a
/// capture follows it.
class SideStream {
 public:
  explicit SideStream(gpu::GpuBackend& backend);
  SideStream(const SideStream&) = delete;
  SideStream& operator=(const SideStream&) = delete;
  ~SideStream();

  /// Both start after the back end's earlier work, and end before its later work. With nothing to overlap,
  /// `move` is given the back end's own stream.
  void overlap(const std::function<void(cudaStream_t)>& move, const std::function<void()>& meanwhile) const;

 private:
  void order(cudaStream_t earlier, cudaStream_t later) const;

  gpu::GpuBackend& backend_;
  gpu::Owned<cudaStream_t, cudaStreamDestroy> stream_;
  gpu::Owned<cudaEvent_t, cudaEventDestroy> event_;
};

}  // namespace resolvent::detail
