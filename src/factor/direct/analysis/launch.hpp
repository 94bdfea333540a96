#pragma once

// The launchers of core/launch.hpp, for kernels that run only in a set-up.

#include "ordering/set_up_grid.hpp"

namespace resolvent::detail::analysis {

template <class TeamKernel>
struct InSetUp : TeamKernel {
  static constexpr CpuRole cpu_role = CpuRole::set_up;
};

/// For a kernel that only accelerators launch.
template <class TeamKernel>
struct Untuned : TeamKernel {
  static constexpr CpuRole cpu_role = CpuRole::simulation;
};

template <class Kernel>
using EachItem = InSetUp<ForEach<Kernel>>;

template <class Kernel>
using EachWarp = Untuned<ForEachWarp<Kernel>>;

template <class Kernel>
using SumOfItems = InSetUp<Reduce<Kernel>>;

/// As for_each().
template <class Kernel>
void each_item(Backend& backend, Index n, const Kernel& kernel) {
  if (n > 0) launch_teams(backend, grid_in_set_up(backend, n), EachItem<Kernel>{{n, kernel}});
}

/// As for_each_warp().
template <class Kernel>
void each_warp(Backend& backend, Index n, const Kernel& kernel) {
  if (n > 0) launch_teams(backend, grid_of_tiles(backend, n * warp_size), EachWarp<Kernel>{{n, kernel}});
}

/// `launch(partials)` leaves a sum for each team, and this adds them up. Blocks.
template <class Sum, class Launch>
Sum sum_of_teams(Backend& backend, int teams, const Launch& launch) {
  const Mailbox<Sum> sums(backend, teams);
  launch(Partials<Sum>{sums.data(), teams});
  backend.wait();
  return cpu::Team::total(sums.data(), teams);
}

/// As reduce(). Blocks.
template <class Kernel>
typename Kernel::Sum sum_of_items(Backend& backend, Index n, const Kernel& kernel) {
  if (n == 0) return {};
  const int teams = backend.teams(weight_in_set_up(backend, n), occupancy<Kernel>);
  return sum_of_teams<typename Kernel::Sum>(backend, teams, [&](auto partials) {
    launch_teams(backend, {teams}, SumOfItems<Kernel>{{n, kernel, partials}});
  });
}

struct Fill {
  int* values;
  int value;

  RV_KERNEL void operator()(Index i) const { values[i] = value; }
};

}  // namespace resolvent::detail::analysis
