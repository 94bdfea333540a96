#include "mpi/nvshmem_world.hpp"

#include <cuda.h>
#include <fmt/core.h>
#include <mpi.h>
#include <nvshmem_host.h>

#include <cstdlib>
#include <vector>

#include "backend/cpu/host_memory.hpp"
#include "backend/gpu/device_guard.hpp"
#include "backend/gpu/runtime.hpp"
#include "core/shared_library.hpp"
#include "resolvent/error.hpp"

namespace resolvent::detail {

namespace {

/// Those that return nothing end the process if they fail.
struct NvshmemFunctions {
  SharedLibrary library{fmt::format("libnvshmem_host.so.{}", NVSHMEM_VENDOR_MAJOR_VERSION),
                        RESOLVENT_NVSHMEM_FOLDER, Binding::shared};
  decltype(&nvshmemx_vendor_get_version_info) version = library[RV_SYMBOL(nvshmemx_vendor_get_version_info)];
  decltype(&nvshmemx_init_status) state = library[RV_SYMBOL(nvshmemx_init_status)];
  decltype(&nvshmemx_get_uniqueid) unique_id = library[RV_SYMBOL(nvshmemx_get_uniqueid)];
  decltype(&nvshmemx_set_attr_uniqueid_args) describe = library[RV_SYMBOL(nvshmemx_set_attr_uniqueid_args)];
  decltype(&nvshmemx_hostlib_init_attr) start = library[RV_SYMBOL(nvshmemx_hostlib_init_attr)];
  decltype(&nvshmemx_hostlib_finalize) stop = library[RV_SYMBOL(nvshmemx_hostlib_finalize)];
  decltype(&nvshmem_malloc) allocate = library[RV_SYMBOL(nvshmem_malloc)];
  decltype(&nvshmem_ptr) mapped = library[RV_SYMBOL(nvshmem_ptr)];
  decltype(&nvshmemx_signal_op_on_stream) signal = library[RV_SYMBOL(nvshmemx_signal_op_on_stream)];
  decltype(&nvshmemx_putmem_signal_on_stream) put = library[RV_SYMBOL(nvshmemx_putmem_signal_on_stream)];
  decltype(&nvshmemx_signal_wait_until_on_stream) await =
      library[RV_SYMBOL(nvshmemx_signal_wait_until_on_stream)];

  SharedLibrary driver{"libcuda.so.1", RESOLVENT_NVSHMEM_FOLDER, Binding::shared};
  decltype(&cuDeviceGetAttribute) attribute = driver[RV_SYMBOL(cuDeviceGetAttribute)];
  decltype(&cuStreamWaitValue64_v2) await_in_driver = driver[RV_SYMBOL(cuStreamWaitValue64_v2)];
};

const NvshmemFunctions& nvshmem() {
  static const NvshmemFunctions functions;
  return functions;
}

[[noreturn]] void refuse_nvshmem(std::string_view cause) {
  throw DeviceError(fmt::format("the transport nvshmem cannot be used: {}", cause));
}

void check_status(int status, const char* library, const char* action) {
  if (status != 0) throw DeviceError(fmt::format("{} cannot {}: status {}", library, action, status));
}

/// Without them NVSHMEM copies a signal from its stack, which is gone when a graph is replayed.
void require_stream_writes(int gpu) {
  constexpr int first_sound_driver = 12050;
  int driver = 0;
  int has_writes = 0;
  gpu::check(cudaDriverGetVersion(&driver), "read the driver's version");
  check_status(nvshmem().attribute(&has_writes, CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS, gpu),
               "CUDA", "read an attribute");
  if (driver < first_sound_driver || has_writes == 0)
    refuse_nvshmem("it needs 64-bit stream memory operations, and a driver for CUDA 12.5 or later");
}

/// From 3.5 on, a signal to a mapped peer is copied from the stack even with those writes. The loader may
/// find any release, whichever this was built with.
void require_sound_release() {
  int major = 0;
  int minor = 0;
  int patch = 0;
  nvshmem().version(&major, &minor, &patch);
  if (major != 3 || minor != 4)
    refuse_nvshmem(fmt::format("it needs NVSHMEM 3.4, but {}.{}.{} was loaded", major, minor, patch));
}

/// Stopping waits for all ranks. They are sure to come only if they have been through MPI_Finalize.
void stop_at_exit(int gpu) {
  static const int its_gpu = gpu;
  const int status = std::atexit([] {
    int is_finalised = 0;
    if (MPI_Finalized(&is_finalised) != MPI_SUCCESS || is_finalised == 0) return;
    const gpu::DeviceGuard current(its_gpu);
    nvshmem().stop();
  });
  check_status(status, "the C library", "register a handler");
}

}  // namespace

const NvshmemWorld& NvshmemWorld::of(const Communicator& ranks, int gpu) {
  static const NvshmemWorld* world = nullptr;  // Never destroyed, since a context may be static too.
  if (ranks.all(world == nullptr)) {
    world = new NvshmemWorld(ranks, gpu);
  } else {
    std::string first_id = world != nullptr ? world->id_ : "";
    ranks.broadcast(first_id, 0);
    if (!ranks.all(world != nullptr && world->id_ == first_id && world->rank_ == ranks.rank() &&
                   world->ranks_ == ranks.size() && world->gpu_ == gpu)) {
      refuse_nvshmem(
          "NVSHMEM starts once in a process, so every context must have the ranks and GPUs of the first, in "
          "the same order");
    }
  }
  return *world;
}

NvshmemWorld::NvshmemWorld(const Communicator& ranks, int gpu)
    : rank_(ranks.rank()), ranks_(ranks.size()), gpu_(gpu) {
  if (nvshmem().state() != NVSHMEM_STATUS_NOT_INITIALIZED)
    refuse_nvshmem("the program has started NVSHMEM itself, or an earlier start failed");
  require_stream_writes(gpu);
  require_sound_release();
  std::vector<nvshmemx_uniqueid_t> id{NVSHMEMX_UNIQUEID_INITIALIZER};
  if (rank_ == 0) check_status(nvshmem().unique_id(id.data()), "NVSHMEM", "make an identifier");
  ranks.broadcast(id, 0);
  id_.assign(id.front().internal, sizeof(id.front().internal));
  nvshmemx_init_attr_t attributes = NVSHMEMX_INIT_ATTR_INITIALIZER;
  check_status(nvshmem().describe(rank_, ranks_, id.data(), &attributes), "NVSHMEM", "take the identifier");
  ranks.agree();
  check_status(nvshmem().start(NVSHMEMX_INIT_WITH_UNIQUEID, &attributes), "NVSHMEM", "connect the ranks");
  // It reports success even if it got no further than finding the other processes.
  const int state = nvshmem().state();
  if (ranks.any(state < NVSHMEM_STATUS_IS_INITIALIZED))
    refuse_nvshmem("NVSHMEM cannot connect the GPUs; NVSHMEM_DEBUG=INFO shows why");
  is_time_shared_ = state == NVSHMEM_STATUS_LIMITED_MPG;
  stop_at_exit(gpu);  // Registered after NVSHMEM's own handlers, so that it runs before them.
}

std::byte* NvshmemWorld::allocate(const Communicator& ranks, Index bytes) const {
  // Asked first, since a rank that runs out inside NVSHMEM leaves the others waiting there.
  std::size_t free = 0;
  std::size_t total = 0;
  gpu::check(cudaMemGetInfo(&free, &total), "read the free memory");
  const bool has_room = ranks.all(static_cast<std::size_t>(bytes) <= free);
  void* memory = has_room ? nvshmem().allocate(bytes) : nullptr;
  if (ranks.any(memory == nullptr)) {
    throw OutOfMemoryError(
        fmt::format("out of symmetric GPU memory: {} more were needed on every rank", format_bytes(bytes)));
  }
  bool can_wait = true;
  for (int peer = 0; is_time_shared_ && peer < ranks_; ++peer)
    can_wait &= nvshmem().mapped(memory, peer) != nullptr;
  if (!ranks.all(can_wait))
    refuse_nvshmem("ranks share a GPU without MPS, which works only if all can map each other's memory");
  return static_cast<std::byte*>(memory);
}

void NvshmemWorld::raise(SymmetricFlag* flag, int peer, cudaStream_t stream) const {
  nvshmem().signal(flag, 1, NVSHMEM_SIGNAL_SET, peer, stream);
}

void NvshmemWorld::put_and_raise(void* target, const void* source, Index bytes, SymmetricFlag* flag, int peer,
                                 cudaStream_t stream) const {
  nvshmem().put(target, source, bytes, flag, 1, NVSHMEM_SIGNAL_SET, peer, stream);
}

/// Where ranks take turns on a GPU, NVSHMEM has puts but no waits, which might spin in a kernel. The driver's
/// wait needs no kernel; it does not flush a network card's writes, so those ranks must map each other.
void NvshmemWorld::await_and_lower(SymmetricFlag* flag, cudaStream_t stream) const {
  if (is_time_shared_) {
    check_status(
        nvshmem().await_in_driver(stream, reinterpret_cast<CUdeviceptr>(flag), 1, CU_STREAM_WAIT_VALUE_EQ),
        "CUDA", "wait for a flag");
  } else {
    nvshmem().await(flag, NVSHMEM_CMP_EQ, 1, stream);
  }
  nvshmem().signal(flag, 0, NVSHMEM_SIGNAL_SET, rank_, stream);
}

}  // namespace resolvent::detail
