#pragma once

// Checked, owning wrappers of the vendor's runtime.

#include <memory>
#include <type_traits>

#include "backend/gpu/vendor.hpp"
#include "backend/grid.hpp"

namespace resolvent::detail::gpu {

/// Throws DeviceError or OutOfMemoryError, naming the action ("launch a kernel"), unless the status is
/// success.
void check(cudaError_t status, const char* action);

template <auto Destroy>
struct Destroyer {
  template <class Handle>
  void operator()(Handle handle) const noexcept {
    static_cast<void>(Destroy(handle));
  }
};

/// Owns a vendor's handle.
template <class Handle, auto Destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Destroy>>;

/// So that a failure is not blamed on the user's next launch.
inline void clear_last_error() { static_cast<void>(cudaGetLastError()); }

// The vendors' runtimes differ in these by more than their names.

/// Whether the current GPU can start a kernel while the one before ends. Throws if the build holds no code
/// for that GPU.
bool can_overlap_launches();

/// Launches a kernel of one argument, with gpu_team_size threads a team.
void launch_on(cudaStream_t stream, const void* function, Grid grid, const void* argument, bool overlaps);

/// Who owns the memory at a pointer.
struct PointerHome {
  bool is_plain_host = false;  ///< Neither pinned nor managed, so that no GPU can reach it.
  int gpu = -1;                ///< Or -1, unless it is one GPU's own memory.
};
PointerHome home_of(const void* pointer);

/// Ranges for the vendor's profilers: NVTX or ROCTX.
void push_range(const char* name);
void pop_range();

}  // namespace resolvent::detail::gpu
