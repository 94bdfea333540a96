#pragma once

// Atomic operations on integers. The order in which threads arrive varies, so nothing that reaches the result
// may depend on what these return.

#include <type_traits>

#include "core/in_turn.hpp"

namespace resolvent::detail::dissection {

/// Returns the value that was there.
template <class Integer>
RV_KERNEL Integer fetch_add(Integer* address, std::type_identity_t<Integer> amount) {
#ifdef RV_ON_GPU
  using Word = std::conditional_t<sizeof(Integer) == sizeof(unsigned), unsigned, unsigned long long>;
  return static_cast<Integer>(atomicAdd(reinterpret_cast<Word*>(address), static_cast<Word>(amount)));
#else
  return __atomic_fetch_add(address, amount, __ATOMIC_RELAXED);
#endif
}

/// An addition where many lanes are likely to name one address. NVIDIA's lanes first add up their amounts.
RV_KERNEL void tally(int* address, int amount) {
#if defined(RV_ON_GPU) && !RESOLVENT_HIP
  const LaneMask peers = __match_any_sync(__activemask(), reinterpret_cast<unsigned long long>(address));
  const int sum = __reduce_add_sync(peers, amount);
  if (gpu::Warp::lane() == first_lane(peers)) atomicAdd(address, sum);
#else
  fetch_add(address, amount);
#endif
}

/// Returns the value that was there.
RV_KERNEL int compare_exchange(int* address, int expected, int value) {
#ifdef RV_ON_GPU
  return atomicCAS(address, expected, value);
#else
  __atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
#endif
}

/// It looks first, so that few threads contend.
RV_KERNEL void raise_to(int* address, int value) {
#ifdef RV_ON_GPU
  if (load_published(address) < value) atomicMax(address, value);
#else
  for (int seen = load_published(address); seen < value;) seen = compare_exchange(address, seen, value);
#endif
}

}  // namespace resolvent::detail::dissection
