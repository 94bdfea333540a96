#pragma once

// Kernels whose items wait for earlier items' results, so that a whole chain of dependencies is one launch.

#include "backend/backend.hpp"
#include "backend/grid.hpp"
#include "core/scalar.hpp"

#ifdef RV_GPU_COMPILER
#include "backend/gpu/team.cuh"
#endif

namespace resolvent::detail {

/// What another team has published, if it has. The parts of a complex number may arrive apart.
template <class V>
RV_KERNEL V load_published(const V* address) {
  if constexpr (!std::is_arithmetic_v<V>) {
    return {load_published(&address->re), load_published(&address->im)};
  } else {
#ifdef RV_ON_GPU
    return gpu::load_coherent(address);
#else
    V value;
    __atomic_load(address, &value, __ATOMIC_RELAXED);
    return value;
#endif
  }
}

template <class V>
RV_KERNEL void publish(V* address, V value) {
  if constexpr (!std::is_arithmetic_v<V>) {
    publish(&address->re, value.re);
    publish(&address->im, value.im);
  } else {
#ifdef RV_ON_GPU
    gpu::store_coherent(address, value);
#else
    __atomic_store(address, &value, __ATOMIC_RELAXED);
#endif
  }
}

/// Whoever sees what this thread publishes next also sees what it has written so far.
RV_KERNEL void finish_writes() {
#ifdef RV_ON_GPU
  __threadfence();
#endif
}

/// A short sleep between attempts leaves the cache to the warps that can get on.
enum class Pause { no, yes };

/// Repeats `attempt()` until it succeeds. On the host items run one after another, so the first attempt is
/// final. A lane must not wait in it for another lane of its warp: on AMD's GPUs that one could not go on.
template <class Attempt>
RV_KERNEL void keep_trying(Attempt attempt, [[maybe_unused]] Pause pause = Pause::no) {
#ifdef RV_ON_GPU
  while (!attempt()) {
    if (pause == Pause::yes) gpu::sleep_for<100>();
  }
#else
  attempt();
#endif
}

/// `kernel(warp, column, i)` for i in [0, n), where item i may wait for any item before it. A GPU's teams
/// draw their items by ticket, so each waits only for teams that are already running, and none can hang.
template <class Kernel>
struct InTurn {
  static constexpr int occupancy = detail::occupancy<Kernel>;
  static constexpr int items_per_team = gpu_team_size / warp_size;

  Index n;
  unsigned* tickets;  ///< One for each column, and zero at the launch.
  Kernel kernel;

  Grid grid(const Backend& backend, int columns = 1) const {
    return {backend.device() == Device::gpu ? static_cast<int>(n / items_per_team + 1) : 1, columns};
  }

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
#ifdef RV_ON_GPU
    __shared__ unsigned ticket;
    if (team.leads()) ticket = atomicAdd(tickets + team.column(), 1);
    team.sync();
    const Index i = Index{ticket} * items_per_team + gpu::Warp::index_in_team();
    if (i < n) kernel(gpu::Warp{}, team.column(), i);
#else
    team.for_each_warp(n, [&](auto warp, Index i) { kernel(warp, team.column(), i); });
#endif
  }
};

}  // namespace resolvent::detail
