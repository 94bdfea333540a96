#pragma once

// The launchers of core/launch.hpp, for kernels that only accelerators run.

#include "core/launch.hpp"

namespace resolvent::detail::analysis {

template <class TeamKernel>
struct Untuned : TeamKernel {
  static constexpr CpuRole cpu_role = CpuRole::simulation;
};

template <class Kernel>
using EachItem = Untuned<ForEach<Kernel>>;

template <class Kernel>
using EachWarp = Untuned<ForEachWarp<Kernel>>;

template <class Kernel>
using SumOfItems = Untuned<Reduce<Kernel>>;

/// As for_each().
template <class Kernel>
void each_item(Backend& backend, Index n, const Kernel& kernel) {
  if (n > 0) launch_teams(backend, grid_of_tiles(backend, n), EachItem<Kernel>{{n, kernel}});
}

/// As for_each_warp().
template <class Kernel>
void each_warp(Backend& backend, Index n, const Kernel& kernel) {
  if (n > 0) launch_teams(backend, grid_of_tiles(backend, n * warp_size), EachWarp<Kernel>{{n, kernel}});
}

/// As reduce(). Blocks.
template <class Kernel>
typename Kernel::Sum sum_of_items(Backend& backend, Index n, const Kernel& kernel) {
  if (n == 0) return {};
  const int teams = backend.teams(n, occupancy<Kernel>);
  const Mailbox<typename Kernel::Sum> sums(backend, teams);
  launch_teams(backend, {teams}, SumOfItems<Kernel>{{n, kernel, {sums.data(), teams}}});
  backend.wait();
  return cpu::Team::total(sums.data(), teams);
}

struct Fill {
  int* values;
  int value;

  RV_KERNEL void operator()(Index i) const { values[i] = value; }
};

}  // namespace resolvent::detail::analysis
