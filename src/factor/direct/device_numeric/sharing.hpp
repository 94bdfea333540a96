#pragma once

// Loops that the threads of one team share. On the host a team is one thread, which does it all.

#include "core/within_team.hpp"

namespace resolvent::detail {

inline constexpr int warps_in_team = gpu_team_size / warp_size;

/// `f(i)` for i in [first, last), each by a whole warp.
template <class F>
RV_KERNEL void share_among_warps(int first, int last, F f) {
#ifdef RV_ON_GPU
  for (int i = first + static_cast<int>(threadIdx.x / warp_size); i < last; i += warps_in_team) f(i);
#else
  for (int i = first; i < last; ++i) f(i);
#endif
}

/// `use(i, load(i))` for i in [first, last), by a group of so many threads: a warp or the team. Each thread
/// issues a batch of loads before it uses any, which a compiler does not do across a store.
template <int Threads, int Batch, class Load, class Use>
RV_KERNEL void share_staged(int first, int last, Load load, Use use) {
#ifdef RV_ON_GPU
  RV_ROLLED
  for (int i = first + static_cast<int>(threadIdx.x % Threads); i < last; i += Batch * Threads) {
    decltype(load(i)) items[Batch];
    RV_UNROLL
    for (int k = 0; k < Batch; ++k) {
      if (k == 0 || i + k * Threads < last) items[k] = load(i + k * Threads);
    }
    RV_UNROLL
    for (int k = 0; k < Batch; ++k) {
      if (k == 0 || i + k * Threads < last) use(i + k * Threads, items[k]);
    }
  }
#else
  for (int i = first; i < last; ++i) use(i, load(i));
#endif
}

/// `f(i)` for i in [first, last), by the lanes of a warp.
template <class F>
RV_KERNEL void share_in_warp(int first, int last, F f) {
  share_staged<warp_size, 1>(
      first, last, [](int i) { return i; }, [&](int i, int) { f(i); });
}

/// Makes the writes of a warp's lanes visible to the others.
RV_KERNEL void sync_warp() { loads_issued(); }

template <class A, class B = A>
struct Both {
  A first;
  B second;
};

}  // namespace resolvent::detail
