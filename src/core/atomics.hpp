#pragma once

// Atomic updates of integers in device memory. They do not order other loads and stores. Sums, minima and
// maxima of integers do not depend on the order in which threads arrive, so they keep results repeatable.

#include "backend/portable.hpp"

namespace resolvent::detail {

RV_KERNEL void atomic_add(int* sum, int term) {
#ifdef RV_ON_GPU
  atomicAdd(sum, term);
#else
  __atomic_fetch_add(sum, term, __ATOMIC_RELAXED);
#endif
}

RV_KERNEL void atomic_add(Index* sum, Index term) {
#ifdef RV_ON_GPU
  atomicAdd(reinterpret_cast<unsigned long long*>(sum), static_cast<unsigned long long>(term));
#else
  __atomic_fetch_add(sum, term, __ATOMIC_RELAXED);
#endif
}

/// Replaces a word that holds what is expected, and returns what it held.
RV_KERNEL int atomic_exchange_if(int* word, int expected, int value) {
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
