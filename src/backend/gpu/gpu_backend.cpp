#include "backend/gpu/gpu_backend.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <limits>
#include <mutex>
#include <shared_mutex>
#include <utility>

#include "backend/cpu/host_memory.hpp"
#include "backend/gpu/device_guard.hpp"
#include "backend/gpu/device_list.hpp"
#include "backend/gpu/device_memory.hpp"

#include "backend/gpu/thread_device.hpp"
#include "resolvent/error.hpp"

namespace resolvent::detail::gpu {

namespace {

/// Pinning takes longer than a small solve, so blocks up to this size are kept for reuse.
constexpr Index mailbox_bytes = Index{1} << 18;

/// Destroying a handle of the vendor's libraries, or freeing memory without a pool, waits for the whole GPU,
/// which spoils a capture on any thread. So captures share this lock, and those take it alone.
std::shared_mutex& capture_mutex() {
  static std::shared_mutex mutex;
  return mutex;
}

/// Slices of a virtual GPU have none.
bool has_memory_pools(int ordinal) {
  if (std::getenv("RESOLVENT_NO_MEMORY_POOL") != nullptr) return false;
  int has_pools = 0;
  check(cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, ordinal), "describe the GPU");
  return has_pools != 0;
}

/// Memory moves data on both edges of its clock, and a multiprocessor multiplies and adds 128 floats a cycle.
/// The clocks are in kHz.
StatedRates read_rates(int ordinal, int multiprocessors) {
  const auto stated = [&](auto attribute) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, attribute, ordinal), "describe the GPU");
    return static_cast<double>(value);
  };
  double ratio = 2;
#if !RESOLVENT_HIP  // HIP does not tell.
  ratio = stated(cudaDevAttrSingleToDoublePrecisionPerfRatio);
#endif
  return {2e3 * stated(cudaDevAttrMemoryClockRate) * stated(cudaDevAttrGlobalMemoryBusWidth) / 8,
          256e3 * stated(cudaDevAttrClockRate) * multiprocessors / ratio, ratio};
}

/// A pool that keeps what is freed until it is asked to release it.
cudaMemPool_t make_pool(int ordinal) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, ordinal};
  cudaMemPool_t pool = nullptr;
  check(cudaMemPoolCreate(&pool, &properties), "create a memory pool");
  auto keep = std::numeric_limits<std::uint64_t>::max();
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep), "set up the memory pool");
  return pool;
}

class GpuEvent final : public Event {
 public:
  explicit GpuEvent(GpuBackend& backend) : backend_(backend), ordinal_(backend.ordinal()) {
    const DeviceGuard current(ordinal_);
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "create an event");
    event_.reset(event);
  }

  ~GpuEvent() override {
    const DeviceGuard current(ordinal_);
    event_.reset();
  }

  void record() override {
    const DeviceGuard current(ordinal_);
    check(cudaEventRecord(event_.get(), backend_.stream()), "record an event");
  }

  void wait() override {
    const DeviceGuard current(ordinal_);
    check(cudaEventSynchronize(event_.get()), "finish the work");
  }

 private:
  GpuBackend& backend_;
  int ordinal_;
  Owned<cudaEvent_t, cudaEventDestroy> event_;
};

}  // namespace

GpuBackend::GpuBackend(int ordinal, std::optional<void*> user_stream)
    : Backend(Device::gpu), ordinal_(ordinal) {
  require_device(ordinal);
  const DeviceGuard current(ordinal);
  make_current(ordinal);  // Checked, or a GPU that is full or taken would leave the stream on another.
  const cudaDeviceProp properties = properties_of(ordinal);
  name_ = properties.name;
  multiprocessors_ = properties.multiProcessorCount;
  rates_ = read_rates(ordinal, multiprocessors_);
  max_pitch_ = static_cast<Index>(properties.memPitch);
  overlaps_launches_ = can_overlap_launches();

  check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "create a stream");
  own_stream_.reset(stream_);
  if (user_stream) stream_ = static_cast<cudaStream_t>(*user_stream);
  if (has_memory_pools(ordinal)) pool_.reset(make_pool(ordinal));
}

GpuBackend::~GpuBackend() {
  if (is_driver_inherited()) {
    // The vendor's libraries may wait for a thread that only the parent has, so their handles are abandoned.
    for (auto& [type, handle] : handles_) std::construct_at(&handle);
    return;
  }
  const DeviceGuard current(ordinal_);
  static_cast<void>(cudaStreamSynchronize(stream_));
  if (!handles_.empty()) {
    const std::unique_lock no_captures(capture_mutex());
    handles_.clear();
  }
  spare_mailboxes_.clear();
  pool_.reset();
  own_stream_.reset();
}

void GpuBackend::launch(const void* function, Grid grid, const void* argument) {
  const DeviceGuard current(ordinal_);
  launch_on(stream_, function, grid, argument, overlaps_launches_);
}

int GpuBackend::teams(Index items, int occupancy) const {
  return static_cast<int>(
      std::clamp<Index>(ceil_div(items, gpu_team_size), 1, Index{multiprocessors_} * occupancy));
}

void* GpuBackend::do_allocate(Index bytes) {
  const DeviceGuard current(ordinal_);
  void* pointer = nullptr;
  const auto finds_room = [&] {
    const cudaError_t status =
        pool_ ? cudaMallocFromPoolAsync(&pointer, bytes, pool_.get(), stream_) : cudaMalloc(&pointer, bytes);
    if (status != cudaErrorMemoryAllocation) check(status, "allocate memory");
    if (status != cudaSuccess) clear_last_error();
    return status == cudaSuccess && pointer != nullptr;  // HIP 5 reports success with a null pointer.
  };
  if (finds_room()) return pointer;
  release_unused_memory();  // Pieces whose freeing was still on the stream may then join.
  if (finds_room()) return pointer;
  release_unused_memory();  // So that what the attempt reserved counts as free.
  refuse_allocation(*this, bytes);
}

void GpuBackend::do_deallocate(void* pointer) noexcept {
  const DeviceGuard current(ordinal_);
  if (pool_) {
    static_cast<void>(cudaFreeAsync(pointer, stream_));
  } else if (!is_driver_inherited()) {
    static_cast<void>(cudaStreamSynchronize(stream_));
    const std::unique_lock no_captures(capture_mutex());
    static_cast<void>(cudaFree(pointer));
  }
}

void GpuBackend::release_unused_memory() {
  const DeviceGuard current(ordinal_);
  wait();
  if (pool_) check(cudaMemPoolTrimTo(pool_.get(), 0), "release memory");
  spare_mailboxes_.clear();
}

void* GpuBackend::allocate_pinned(Index bytes) {
  if (bytes <= mailbox_bytes && !spare_mailboxes_.empty()) {
    void* pointer = spare_mailboxes_.back().release();
    spare_mailboxes_.pop_back();
    return pointer;
  }
  const DeviceGuard current(ordinal_);
  void* pointer = nullptr;
  const Index size = std::max(bytes, mailbox_bytes);
  const cudaError_t status = cudaHostAlloc(&pointer, size, cudaHostAllocMapped);
  if (status == cudaErrorMemoryAllocation) {
    clear_last_error();
    throw OutOfMemoryError(fmt::format("out of pinned host memory: {} more were needed", format_bytes(size)));
  }
  check(status, fmt::format("pin {} of host memory for use", format_bytes(size)).c_str());
  return pointer;
}

void GpuBackend::deallocate_pinned(void* pointer, Index bytes) noexcept {
  const DeviceGuard current(ordinal_);
  Pinned block(pointer);
  if (bytes <= mailbox_bytes) spare_mailboxes_.push_back(std::move(block));
}

void GpuBackend::require_location(const void* pointer, Memory where) const {
  if (pointer == nullptr) return;
  const DeviceGuard current(ordinal_);
  const PointerHome home = home_of(pointer);
  const bool on_a_gpu = home.gpu >= 0;
  if (where == Memory::host && on_a_gpu) throw InputError("a pointer given as host memory is on the GPU");
  if (where == Memory::device && home.is_plain_host) {
    throw InputError("a pointer given as device memory is on the host");
  }
  if (on_a_gpu && home.gpu != ordinal_) {
    throw InputError(fmt::format("a pointer is on GPU {}, but the context is on GPU {}", home.gpu, ordinal_));
  }
}

void GpuBackend::do_copy(void* target, const void* source, Extent extent, Direction /*direction*/) {
  const DeviceGuard current(ordinal_);
  if (extent.count > 1 && std::max(extent.target_pitch, extent.source_pitch) <= max_pitch_) {
    check(cudaMemcpy2DAsync(target, extent.target_pitch, source, extent.source_pitch, extent.bytes,
                            extent.count, cudaMemcpyDefault, stream_),
          "copy memory");
    return;
  }
  for (Index run = 0; run < extent.count; ++run) {
    check(cudaMemcpyAsync(static_cast<char*>(target) + run * extent.target_pitch,
                          static_cast<const char*>(source) + run * extent.source_pitch, extent.bytes,
                          cudaMemcpyDefault, stream_),
          "copy memory");
  }
}

void GpuBackend::zero(void* target, Extent extent) {
  if (extent.bytes == 0) return;
  const DeviceGuard current(ordinal_);
  if (extent.count > 1 && extent.target_pitch <= max_pitch_) {
    check(cudaMemset2DAsync(target, extent.target_pitch, 0, extent.bytes, extent.count, stream_),
          "zero memory");
    return;
  }
  for (Index run = 0; run < extent.count; ++run) {
    check(cudaMemsetAsync(static_cast<char*>(target) + run * extent.target_pitch, 0, extent.bytes, stream_),
          "zero memory");
  }
}

void GpuBackend::do_wait() {
  const DeviceGuard current(ordinal_);
  check(cudaStreamSynchronize(stream_), "finish the work");
}

std::unique_ptr<Event> GpuBackend::make_event() { return std::make_unique<GpuEvent>(*this); }

Graph GpuBackend::do_capture(std::function<void()> work) {
  const DeviceGuard current(ordinal_);
  const std::shared_lock capturing(capture_mutex());
  check(cudaStreamBeginCapture(own_stream_.get(), cudaStreamCaptureModeThreadLocal), "capture a graph");
  cudaStream_t working_stream = std::exchange(stream_, own_stream_.get());
  std::exception_ptr failure;
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  stream_ = working_stream;
  cudaGraph_t nodes = nullptr;
  const cudaError_t status = cudaStreamEndCapture(own_stream_.get(), &nodes);
  const Owned<cudaGraph_t, cudaGraphDestroy> owned_nodes(nodes);
  if (status != cudaSuccess) clear_last_error();
  if (status == cudaErrorStreamCaptureInvalidated) {
    throw DeviceError(
        "cannot capture a graph on the GPU: another thread may have waited for the whole device meanwhile, "
        "as "
        "cudaDeviceSynchronize() does; wait for a stream instead");
  }
  if (failure) std::rethrow_exception(failure);
  check(status, "capture a graph");

  cudaGraphExec_t executable = nullptr;
  check(cudaGraphInstantiateWithFlags(&executable, nodes, 0), "instantiate a graph");
  const std::shared_ptr<std::remove_pointer_t<cudaGraphExec_t>> graph(
      executable, [ordinal = ordinal_](auto done) {
        const DeviceGuard destroying(ordinal);
        static_cast<void>(cudaGraphExecDestroy(done));
      });
  check(cudaGraphUpload(executable, stream_), "upload a graph");
  return [this, graph] {
    const DeviceGuard launching(ordinal_);
    check(cudaGraphLaunch(graph.get(), stream_), "launch a graph");
  };
}

void GpuBackend::open_range(const char* name) { push_range(name); }

void GpuBackend::close_range() { pop_range(); }

std::shared_ptr<Backend> make_backend(int ordinal, std::optional<void*> user_stream) {
  return std::make_shared<GpuBackend>(ordinal, user_stream);
}

void make_current(int ordinal) { check(cudaSetDevice(ordinal), "start the runtime"); }

void while_current(Backend& backend, const std::function<void()>& work) {
  const DeviceGuard current(as_gpu(backend).ordinal());
  work();
}

StatedRates stated_rates(Backend& backend) { return as_gpu(backend).rates(); }

bool has_slow_doubles(Backend& backend) { return stated_rates(backend).single_over_double >= 16; }

void* stream_of(Backend& backend) { return as_gpu(backend).stream(); }

}  // namespace resolvent::detail::gpu
