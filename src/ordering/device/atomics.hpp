#pragma once

// More atomic operations on integers.

#include "core/atomics.hpp"
#include "core/in_turn.hpp"

namespace resolvent::detail::dissection {

/// The next place in a list. It varies from run to run, so the result must not depend on the list's order.
RV_KERNEL int take_place(int* count) {
#ifdef RV_ON_GPU
  return atomicAdd(count, 1);
#else
  return __atomic_fetch_add(count, 1, __ATOMIC_RELAXED);
#endif
}

/// An addition where many lanes are likely to name one address. NVIDIA's lanes first add up their amounts.
RV_KERNEL void tally(int* address, int amount) {
#if defined(RV_ON_GPU) && !RESOLVENT_HIP
  const LaneMask peers = __match_any_sync(__activemask(), reinterpret_cast<unsigned long long>(address));
  const int sum = __reduce_add_sync(peers, amount);
  if (gpu::Warp::lane() == first_lane(peers)) atomicAdd(address, sum);
#else
  atomic_add(address, amount);
#endif
}

}  // namespace resolvent::detail::dissection
