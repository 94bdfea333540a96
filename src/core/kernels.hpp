#pragma once

// The team kernels behind the launchers of core/launch.hpp. A .cu file names them in RV_GPU_KERNEL.

#include "backend/grid.hpp"
#include "backend/portable.hpp"

namespace resolvent::detail {

/// What a reduction leaves on the device: one sum for each team, column after column.
template <class Sum>
struct Partials {
  Sum* data = nullptr;
  int count = 0;

  template <class Team>
  RV_KERNEL void store(Team team, const Sum& sum) const {
    if (team.leads()) data[team.column() * count + team.index()] = sum;
  }

  template <class Team>
  RV_KERNEL Sum total(Team team) const {
    return team.total(data + team.column() * count, count);
  }
};

/// A kernel in two stages, so that several entries' loads can be in flight whatever is then done with them.
/// Its call operator takes what `load(i)` returned, after i.
template <class Kernel>
concept Staged = requires(const Kernel kernel) {
  kernel.load(Index{});
};

template <class Kernel>
struct ForEach {
  static constexpr int occupancy = detail::occupancy<Kernel>;
  Index n;
  Kernel kernel;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    if constexpr (Staged<Kernel>) {
      team.for_each_staged(
          n, [&](Index i) { return kernel.load(i); }, kernel);
    } else {
      team.for_each(n, kernel);
    }
  }
};

template <class Kernel>
struct ForEachWarp {
  static constexpr CpuRole cpu_role = CpuRole::set_up;
  static constexpr int occupancy = detail::occupancy<Kernel>;
  Index n;
  Kernel kernel;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    team.for_each_warp(n, [&](auto warp, Index i) { kernel(warp, i); });
  }
};

template <class Kernel>
struct Generate {
  using Value = std::invoke_result_t<Kernel, Index>;
  static constexpr int occupancy = 4;
  Index n;
  Value* out;
  Kernel kernel;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    team.generate(n, out, kernel);
  }
};

template <class Kernel>
struct Reduce {
  using Sum = typename Kernel::Sum;
  static constexpr int occupancy = detail::occupancy<Kernel>;
  Index n;
  Kernel kernel;
  Partials<Sum> partials;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    if constexpr (Staged<Kernel>) {
      const auto load = [&](Index i) { return kernel.load(i); };
      partials.store(team, team.template reduce_staged<Sum>(n, load, kernel));
    } else {
      partials.store(team, team.template reduce_read_only<Sum>(n, kernel));
    }
  }
};

}  // namespace resolvent::detail
