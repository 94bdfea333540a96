#pragma once

// A launcher for kernels that fold each row of a sparse matrix into one result. The kernel has:
//   skips(row)                 whether there is nothing to do for the row
//   load(row, k)               what it reads of entry k
//   add(row, k, loaded, sum)   which may also write to entry k
//   finish(row, sum)           which must not depend on what add() wrote
//
// One warp would take milliseconds over a row of a million entries. So on an accelerator the entries are also
// cut into pieces of a fixed size. A piece that starts within a very long row gets a warp, which folds that
// row up to the next piece. The row's own warp then adds up the pieces' sums, in a fixed order.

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

inline constexpr Index piece_entries = 4096;
inline constexpr Index longest_uncut_row = 2 * piece_entries;

/// It is 0 where no row is worth cutting.
inline Index count_pieces(const Backend& backend, const Pattern& pattern) {
  const bool may_cut =
      backend.is_accelerator() && std::min(pattern.cols, pattern.entries) > longest_uncut_row;
  return may_cut ? ceil_div(pattern.entries, piece_entries) : 0;
}

/// Each row has 2^lane_bits lanes, or the whole warp if it is far too long for those.
template <class Kernel>
struct FoldRows {
  static constexpr int occupancy = 4;
  static constexpr int batch = entries_per_lane<Kernel>;
  using Sum = typename Kernel::Sum;

  Pattern pattern;
  int lane_bits;
  Kernel kernel;
  bool cuts_rows = false;
  Index pieces = 0;  ///< So many of the launch's first warps take pieces, and the others rows.
  Sum* piece_sums = nullptr;

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, Index index) const {
    if (index < pieces) return fold_piece(warp, index);
    const int lanes = 1 << lane_bits;
    const auto row_of = [&](int lane) { return ((index - pieces) * warp_size + lane) >> lane_bits; };
    const LaneMask wanted =
        warp.ballot([&](int lane) { return row_of(lane) < pattern.rows && !kernel.skips(row_of(lane)); });
    if (wanted == 0) return;
    const LaneMask too_long =
        wanted & warp.ballot([&](int lane) { return pattern.length(row_of(lane)) > 128 * lanes; });
    fold(
        warp, wanted & ~too_long, lanes,
        [&](int lane) {
          const Index row = row_of(lane);
          return share(row, pattern.offsets[row] + (lane & (lanes - 1)), pattern.offsets[row + 1], lanes);
        },
        [&](int lane, const Sum& sum) { kernel.finish(row_of(lane), sum); });
    for (LaneMask left = too_long; left != 0; left &= left - 1) {
      if (first_lane(left) % lanes == 0) fold_long_row(warp, row_of(first_lane(left)));
    }
  }

  template <class Warp>
  RV_KERNEL void fold_long_row(Warp warp, Index row) const {
    const Index begin = pattern.offsets[row];
    const Index end = pattern.offsets[row + 1];
    const bool is_cut = cuts_rows && end - begin > longest_uncut_row;
    fold(
        warp, all_lanes, warp_size,
        [&](int lane) {
          return is_cut ? share_of_pieces(begin, end, lane) : share(row, begin + lane, end, warp_size);
        },
        [&](int /*lane*/, const Sum& sum) { kernel.finish(row, sum); });
  }

  /// A row's first piece also takes the entries before it.
  template <class Warp>
  RV_KERNEL void fold_piece(Warp warp, Index piece) const {
    const Index start = piece * piece_entries;
    const Index row = cut_row_at(warp, start);
    if (row < 0 || kernel.skips(row)) return;
    const Index begin = start - pattern.offsets[row] < piece_entries ? pattern.offsets[row] : start;
    const Index end = std::min(start + piece_entries, pattern.offsets[row + 1]);
    fold(
        warp, all_lanes, warp_size, [&](int lane) { return share(row, begin + lane, end, warp_size); },
        [&](int /*lane*/, const Sum& sum) {
          if (piece_sums != nullptr) piece_sums[piece] = sum;
        });
  }

  /// The row that holds the entry if that row is cut, and else −1. Each step of the search tries a row for
  /// each lane, and two steps nearly always leave too few entries for such a row.
  template <class Warp>
  RV_KERNEL Index cut_row_at(Warp warp, Index entry) const {
    Index first = 0;
    Index last = pattern.rows;
    if (entry < pattern.offsets[first] || entry >= pattern.offsets[last]) return -1;
    while (pattern.offsets[last] - pattern.offsets[first] > longest_uncut_row) {
      if (last - first == 1) return first;
      const Index step = ceil_div(last - first, warp_size);
      const LaneMask reached = warp.ballot(
          [&](int lane) { return pattern.offsets[std::min(first + lane * step, last)] <= entry; });
      first += (count_lanes(reached) - 1) * step;
      last = std::min(first + step, last);
    }
    return -1;
  }

  /// `use(lane, sum)` in the first lane of each active group, with the sum of the group's shares.
  template <class Warp, class ShareOf, class Use>
  RV_KERNEL static void fold(Warp warp, LaneMask active, int lanes, ShareOf share_of, Use use) {
    auto sums = warp.template per_lane<Sum>();
    warp.each([&](int lane) {
      if (has_lane(active, lane)) sums[lane] = share_of(lane);
    });
    warp.sum_groups(sums, lanes);
    warp.each([&](int lane) {
      if (has_lane(active, lane) && (lane & (lanes - 1)) == 0) use(lane, sums[lane]);
    });
  }

  RV_KERNEL Sum share(Index row, Index first, Index end, int step) const {
    Sum sum{};
    for (Index k = first; k < end; k += batch * step) {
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

  RV_KERNEL Sum share_of_pieces(Index begin, Index end, int lane) const {
    Sum sum{};
    if constexpr (!std::is_empty_v<Sum>) {
      RV_ROLLED
      for (Index piece = ceil_div(begin, piece_entries) + lane; piece * piece_entries < end;
           piece += warp_size)
        sum += piece_sums[piece];
    }
    return sum;
  }
};

template <class Kernel>
inline constexpr CpuRole cpu_role<ForEachWarp<FoldRows<Kernel>>> = CpuRole::simulation;

/// The CPU's threads take whole rows, one entry after another.
template <class Kernel>
struct FoldRowsInTurn {
  static constexpr CpuRole cpu_role = CpuRole::set_up;
  Pattern pattern;
  Kernel kernel;

  void operator()(cpu::Team team) const {
    const Index last = pattern.rows * (team.index() + 1) / team.count();
    for (Index row = pattern.rows * team.index() / team.count(); row < last; ++row) {
      if (kernel.skips(row)) continue;
      typename Kernel::Sum sum{};
      for (Index k = pattern.offsets[row], end = pattern.offsets[row + 1]; k < end; ++k)
        kernel.add(row, k, kernel.load(row, k), sum);
      kernel.finish(row, sum);
    }
  }
};

/// It never allocates. A kernel with a result has its very long rows cut only if it is given room for
/// count_pieces() sums, and then takes two launches.
template <class Kernel>
void for_each_row(Backend& backend, const Pattern& pattern, const Kernel& kernel,
                  typename Kernel::Sum* piece_sums = nullptr) {
  if (!backend.is_accelerator()) {
    return cpu::launch(static_cast<CpuBackend&>(backend),
                       {backend.teams(pattern.rows + pattern.entries / 4, 1)},
                       FoldRowsInTurn<Kernel>{pattern, kernel});
  }
  int bits = 0;
  while (1 << bits < warp_size && pattern.rows * entries_per_lane<Kernel> << bits < pattern.entries) {
    ++bits;
  }
  const bool may_cut = std::is_empty_v<typename Kernel::Sum> || piece_sums != nullptr;
  const Index pieces = may_cut ? count_pieces(backend, pattern) : 0;
  FoldRows<Kernel> rows{pattern, bits, kernel, pieces > 0, pieces, piece_sums};
  if (piece_sums != nullptr) {
    for_each_warp(backend, pieces, rows);
    rows.pieces = 0;
  }
  for_each_warp(backend, rows.pieces + ceil_div(pattern.rows << bits, warp_size), rows);
}

/// The same for a set-up, which may allocate that room.
template <class Kernel>
void for_each_row_in_pieces(Backend& backend, const Pattern& pattern, const Kernel& kernel) {
  const Index pieces = count_pieces(backend, pattern);
  if (pieces == 0) return for_each_row(backend, pattern, kernel);
  for_each_row(backend, pattern, kernel, Buffer<typename Kernel::Sum>(backend, pieces).data());
}

}  // namespace resolvent::detail
