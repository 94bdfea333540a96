#include "mpi/side_stream.hpp"

#include "backend/gpu/device_guard.hpp"

namespace resolvent::detail {

SideStream::SideStream(gpu::GpuBackend& backend) : backend_(backend) {
  const gpu::DeviceGuard current(backend.ordinal());
  // The highest priority, or a product that fills the GPU would hold the messages up.
  int priority = 0;
  gpu::check(cudaDeviceGetStreamPriorityRange(nullptr, &priority), "read the streams' priorities");
  cudaStream_t stream = nullptr;
  gpu::check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, priority), "create a stream");
  stream_.reset(stream);
  cudaEvent_t event = nullptr;
  gpu::check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "create an event");
  event_.reset(event);
}

SideStream::~SideStream() {
  const gpu::DeviceGuard current(backend_.ordinal());
  event_.reset();
  stream_.reset();
}

void SideStream::overlap(const std::function<void(cudaStream_t)>& move,
                         const std::function<void()>& meanwhile) const {
  const gpu::DeviceGuard current(backend_.ordinal());
  if (!meanwhile) return move(backend_.stream());
  order(backend_.stream(), stream_.get());
  try {
    move(stream_.get());
    meanwhile();
  } catch (...) {
    order(stream_.get(), backend_.stream());  // The boxes may now be freed, in that stream's order.
    throw;
  }
  order(stream_.get(), backend_.stream());
}

void SideStream::order(cudaStream_t earlier, cudaStream_t later) const {
  gpu::check(cudaEventRecord(event_.get(), earlier), "record an event");
  gpu::check(cudaStreamWaitEvent(later, event_.get()), "order two streams");
}

}  // namespace resolvent::detail
