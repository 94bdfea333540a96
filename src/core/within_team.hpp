#pragma once

// For kernels in which a whole team works on one item. On the host a team is one thread, which does it all.

#include "backend/grid.hpp"
#include "backend/portable.hpp"

namespace resolvent::detail {

/// `f(i)` for i in [first, last), shared among the team's threads. The calls must not depend on each other.
template <class Count, class F>
RV_KERNEL void share_in_team(Count first, Count last, F f) {
#ifdef RV_ON_GPU
  for (Count i = first + static_cast<Count>(threadIdx.x); i < last; i += gpu_team_size) f(i);
#else
  for (Count i = first; i < last; ++i) f(i);
#endif
}

/// Waits for the team's other threads, and makes their writes visible.
RV_KERNEL void sync_team() {
#ifdef RV_ON_GPU
  __syncthreads();
#endif
}

/// Uninitialised memory that a team's threads share, one for each type. It holds at most 48 kB.
template <class Memory>
RV_KERNEL Memory& team_memory() {
#ifdef RV_ON_GPU
  alignas(16) __shared__ char bytes[sizeof(Memory)];
  return *reinterpret_cast<Memory*>(bytes);
#else
  static thread_local Memory memory;
  return memory;
#endif
}

}  // namespace resolvent::detail
