#pragma once

// A launcher for kernels that fold each row of a sparse matrix into one result. The kernel has:
//   skips(row)                 whether there is nothing to do for the row
//   load(row, k)               what it reads of entry k
//   add(row, k, loaded, sum)   which may also write to entry k
//   finish(row, sum)

#include "core/launch.hpp"
#include "sparse/csr.hpp"

namespace resolvent::detail {

/// For a kernel that only writes entries.
struct NoResult {
  RV_KERNEL NoResult& operator+=(const NoResult& /*other*/) { return *this; }
};

/// A lane loads so many entries at once. A kernel that writes no entries can afford more, and says so with a
/// member of this name.
template <class Kernel>
inline constexpr int entries_per_lane = 4;

template <class Kernel>
requires requires { Kernel::entries_per_lane; }
inline constexpr int entries_per_lane<Kernel> = Kernel::entries_per_lane;

/// Each row has 2^lane_bits lanes, or the whole warp if it is far too long for those.
template <class Kernel>
struct FoldRows {
  static constexpr int occupancy = 4;
  static constexpr int batch = entries_per_lane<Kernel>;
  using Sum = typename Kernel::Sum;

  Pattern pattern;
  int lane_bits;
  Kernel kernel;

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, Index index) const {
    const int lanes = 1 << lane_bits;
    const auto row_of = [&](int lane) { return (index * warp_size + lane) >> lane_bits; };
    const LaneMask wanted =
        warp.ballot([&](int lane) { return row_of(lane) < pattern.rows && !kernel.skips(row_of(lane)); });
    if (wanted == 0) return;
    const LaneMask too_long =
        wanted & warp.ballot([&](int lane) { return pattern.length(row_of(lane)) > 128 * lanes; });
    fold(warp, wanted & ~too_long, lanes, row_of);
    for (LaneMask left = too_long; left != 0; left &= left - 1) {
      if (first_lane(left) % lanes != 0) continue;
      fold(warp, all_lanes, warp_size, [&](int /*lane*/) { return row_of(first_lane(left)); });
    }
  }

  template <class Warp, class RowOf>
  RV_KERNEL void fold(Warp warp, LaneMask active, int lanes, RowOf row_of) const {
    auto sums = warp.template per_lane<Sum>();
    warp.each([&](int lane) {
      if (has_lane(active, lane)) sums[lane] = share(row_of(lane), lane & (lanes - 1), lanes);
    });
    warp.sum_groups(sums, lanes);
    warp.each([&](int lane) {
      if (has_lane(active, lane) && (lane & (lanes - 1)) == 0) kernel.finish(row_of(lane), sums[lane]);
    });
  }

  RV_KERNEL Sum share(Index row, int first, int step) const {
    Sum sum{};
    const Index end = pattern.offsets[row + 1];
    for (Index k = pattern.offsets[row] + first; k < end; k += batch * step) {
      Sums<decltype(kernel.load(row, k)), batch> loaded;
      RV_UNROLL
      for (int j = 0; j < batch; ++j) loaded[j] = kernel.load(row, k + j * step < end ? k + j * step : k);
      RV_UNROLL
      for (int j = 0; j < batch; ++j) {
        if (k + j * step < end) kernel.add(row, k + j * step, loaded[j], sum);
      }
    }
    return sum;
  }
};

template <class Kernel>
void for_each_row(Backend& backend, const Pattern& pattern, const Kernel& kernel) {
  int bits = 0;
  while (backend.is_accelerator() && 1 << bits < warp_size &&
         pattern.rows * entries_per_lane<Kernel> << bits < pattern.entries) {
    ++bits;
  }
  for_each_warp(backend, ceil_div(pattern.rows << bits, warp_size), FoldRows<Kernel>{pattern, bits, kernel});
}

}  // namespace resolvent::detail
