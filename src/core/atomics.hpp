#pragma once

// Atomic updates of integers in device memory. They do not order other loads and stores. Sums, minima and
// maxima of integers do not depend on the order in which threads arrive, so they keep results repeatable.

#include "backend/portable.hpp"

namespace resolvent::detail {

/// Returns the sum before, which varies from run to run: it may place an item in a list whose order is free.
RV_KERNEL int atomic_add(int* sum, int term) {
#ifdef RV_ON_GPU
  return atomicAdd(sum, term);
#else
  return __atomic_fetch_add(sum, term, __ATOMIC_RELAXED);
#endif
}

RV_KERNEL void atomic_add(Index* sum, Index term) {
#ifdef RV_ON_GPU
  atomicAdd(reinterpret_cast<unsigned long long*>(sum), static_cast<unsigned long long>(term));
#else
  __atomic_fetch_add(sum, term, __ATOMIC_RELAXED);
#endif
}

/// An addition where many lanes are likely to name one address. NVIDIA's lanes first add up their amounts.
RV_KERNEL void atomic_tally(int* address, int amount) {
#if defined(RV_ON_GPU) && !RESOLVENT_HIP
  const LaneMask peers = __match_any_sync(__activemask(), reinterpret_cast<unsigned long long>(address));
  const int sum = __reduce_add_sync(peers, amount);
  if (static_cast<int>(threadIdx.x % warp_size) == first_lane(peers)) atomicAdd(address, sum);
#else
  atomic_add(address, amount);
#endif
}

/// Replaces a word that holds what is expected, and returns what it held.
template <class Word>
RV_KERNEL Word atomic_exchange_if(Word* word, Word expected, Word value) {
#ifdef RV_ON_GPU
  return atomicCAS(word, expected, value);
#else
  __atomic_compare_exchange_n(word, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
#endif
}

RV_KERNEL void atomic_min(int* least, int value) {
#ifdef RV_ON_GPU
  atomicMin(least, value);
#else
  for (int seen = __atomic_load_n(least, __ATOMIC_RELAXED); value < seen;)
    seen = atomic_exchange_if(least, seen, value);
#endif
}

RV_KERNEL void atomic_max(int* greatest, int value) {
#ifdef RV_ON_GPU
  atomicMax(greatest, value);
#else
  for (int seen = __atomic_load_n(greatest, __ATOMIC_RELAXED); value > seen;)
    seen = atomic_exchange_if(greatest, seen, value);
#endif
}

}  // namespace resolvent::detail
