#pragma once

// The launcher of the batches' kernels, and the layout of their teams' memory.

#include "batch/crew.hpp"
#include "core/launch.hpp"

namespace resolvent::detail::batch {

/// The most shared memory that a team can have. The CPU has none.
Index most_shared_bytes(Backend& backend);

/// What each can have, if so many are to fit on a multiprocessor.
Index shared_bytes_each(Backend& backend, int occupancy);

/// The multiprocessors of an accelerator, or the CPU's threads.
int processors_of(const Backend& backend);

/// How many teams share the items, if so many fit on a multiprocessor and an item takes so many operations.
int teams_for(const Backend& backend, Index items, int occupancy, double operations);

/// Deals out a team's arrays: to shared memory while there is room, and else to device memory.
class TeamMemory {
 public:
  TeamMemory(Index reserved_bytes, Index shared_limit) : shared_(reserved_bytes), limit_(shared_limit) {}

  template <class V>
  Placed place(Index size, bool may_be_shared = true) {
    return place_bytes(bytes_for(size, sizeof(V)), may_be_shared);
  }

  /// Allocates the device memory. The grid has fewer teams if that would be too much.
  SizedGrid allocate(Backend& backend, int teams, int threads);
  Workspace workspace() const { return {buffer_.data(), own_}; }

 private:
  Placed place_bytes(Index bytes, bool may_be_shared);

  Index shared_;
  Index limit_;
  Index own_ = 0;
  Buffer<std::byte> buffer_;
};

/// Teams on the simulated device take turns, so one block stands for the shared memory of all.
template <class Kernel>
struct OnHost {
  static constexpr CpuRole cpu_role = Kernel::cpu_role;
  Kernel kernel;
  std::byte* shared;

  void operator()(cpu::Team team) const { kernel(SizedTeam{team.index(), team.count(), shared}); }
};

template <class Kernel>
void launch_sized_on_host(Backend& backend, SizedGrid grid, const Kernel& kernel) {
  const Buffer<std::byte> shared(backend, grid.shared_bytes);
  const OnHost<Kernel> wrapped{kernel, shared.data()};
  launch_on_host(backend, {grid.teams}, cpu::code_of<OnHost<Kernel>>(), &wrapped);
}

template <class Kernel>
void launch_sized(Backend& backend, SizedGrid grid, const Kernel& kernel) {
  if (backend.device() != Device::gpu) {
    launch_sized_on_host(backend, grid, kernel);
  } else if constexpr (gpu::is_built) {
    gpu::launch_sized(backend, grid, kernel);
  }
}

}  // namespace resolvent::detail::batch
