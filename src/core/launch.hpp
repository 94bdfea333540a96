#pragma once

// The launchers. A kernel is a small struct with one call operator, and runs in the back end's stream order.

#include "backend/cpu/cpu_backend.hpp"
#include "backend/gpu/gpu.hpp"
#include "backend/simulated/simulated_backend.hpp"
#include "core/buffer.hpp"
#include "core/kernels.hpp"

namespace resolvent::detail {

/// For the CPU and the simulated device. It is no template, so it is not compiled anew for each kernel.
void launch_on_host(Backend& backend, Grid grid, const cpu::KernelCode& code, const void* kernel);

/// `kernel(team)` for each team of the grid. The other launchers are built on this one.
template <class Kernel>
void launch_teams(Backend& backend, Grid grid, const Kernel& kernel) {
  static_assert(std::is_trivially_copyable_v<Kernel>);
  static_assert(alignof(Kernel) <= alignof(std::max_align_t),
                "The simulated device keeps a copy on the heap.");
  if (backend.device() != Device::gpu) {
    launch_on_host(backend, grid, cpu::code_of<Kernel>(), &kernel);
  } else if constexpr (gpu::is_built) {
    gpu::launch(backend, grid, kernel);
  }
}

/// With no sums to leave, a GPU does best with one team a tile, and balances the load itself.
inline Grid grid_of_tiles(const Backend& backend, Index n, int items_per_thread = 1) {
  if (backend.device() != Device::gpu) return {backend.teams(n, max_occupancy)};
  const Index tiles = ceil_div(n, Index{gpu_team_size} * items_per_thread);
  return {static_cast<int>(std::clamp<Index>(tiles, 1, max_gpu_teams))};
}

/// `kernel(i)` for i in [0, n), in any order.
template <class Kernel>
void for_each(Backend& backend, Index n, const Kernel& kernel) {
  int batch = 1;
  if constexpr (Staged<Kernel>) batch = generate_batch<decltype(kernel.load(n))>;
  if (n > 0) launch_teams(backend, grid_of_tiles(backend, n, batch), ForEach<Kernel>{n, kernel});
}

/// `kernel(warp, i)`, with a warp's lanes and scratch memory for each i.
template <class Kernel>
void for_each_warp(Backend& backend, Index n, const Kernel& kernel) {
  if (n > 0) launch_teams(backend, grid_of_tiles(backend, n * warp_size), ForEachWarp<Kernel>{n, kernel});
}

/// `out[i] = kernel(i)`. Of `out`, the kernel may read only entry i. This keeps more loads in flight than
/// for_each.
template <class Kernel>
void generate(Backend& backend, Index n, typename Generate<Kernel>::Value* out, const Kernel& kernel) {
  const Grid grid = grid_of_tiles(backend, n, generate_batch<typename Generate<Kernel>::Value>);
  if (n > 0) launch_teams(backend, grid, Generate<Kernel>{n, out, kernel});
}

/// `kernel(i, sum)` for i in [0, n), added up in a fixed order. The kernel may also update entry i of
/// vectors. Blocks: the teams write their sums straight to the host, which finishes them.
template <class Kernel>
typename Kernel::Sum reduce(Backend& backend, Index n, const Kernel& kernel) {
  using Sum = typename Kernel::Sum;
  if (n == 0) return Sum{};
  const int teams = backend.teams(n, occupancy<Kernel>);
  const Mailbox<Sum> sums(backend, teams);
  launch_teams(backend, {teams}, Reduce<Kernel>{n, kernel, {sums.data(), teams}});
  backend.wait();
  return cpu::Team::total(sums.data(), teams);
}

}  // namespace resolvent::detail
