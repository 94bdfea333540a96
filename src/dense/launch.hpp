#pragma once

// The launchers of kernels that sweep a matrix.

#include <bit>
#include <cmath>

#include "core/launch.hpp"
#include "dense/entry_kernels.hpp"
#include "dense/line_sums.hpp"

namespace resolvent::detail {

/// for_each_warp, for items that are so long that the CPU must count the entries to share them out.
template <class Kernel>
void for_each_warp_over(Backend& backend, Index entries, Index items, const Kernel& kernel) {
  if (items == 0) return;
  const Grid grid = grid_of_tiles(backend, backend.device() == Device::gpu ? items * warp_size : entries);
  launch_teams(backend, grid, ForEachWarp<Kernel>{items, kernel});
}

/// `out(i, j) = entry(i, j)`. Of `out`, the entry may read only (i, j).
template <class V, class Entry>
void generate_entries(Backend& backend, Panel<V> out, const Entry& entry, Entries entries = Entries::all) {
  using Kernel = GenerateEntries<Entry>;
  const Index count = out.rows * out.cols;
  for_each_warp_over(backend, count, ceil_div(count, Kernel::run), Kernel{out, entries, entry});
}

/// Holds the sum of `term(line, k)` over each line, added up in a fixed order.
template <class Sum>
class SummedLines {
 public:
  template <class Term>
  SummedLines(Backend& backend, Lines lines, const Term& term) {
    // A CPU's lanes take turns, so there each does best with a line of its own.
    const Index lanes = backend.is_accelerator() ? std::clamp<Index>(lines.length, 1, lines.lanes) : 1;
    lines.lanes = static_cast<int>(std::bit_ceil(static_cast<unsigned>(lanes)));
    // The square root keeps both the pieces and their number small, however long a line is.
    const Index piece = std::max<Index>(Index{128} * lines.lanes, std::llround(std::sqrt(lines.length)));
    const Index pieces = ceil_div(lines.length, piece);
    partials_ = Buffer<Sum>(backend, lines.count * pieces);
    sums_ = {partials_.data(), lines.count, pieces};
    for_each_warp_over(backend, lines.count * lines.length,
                       ceil_div(lines.count * lines.lanes, warp_size) * pieces,
                       SumLinePieces<Term>{lines, piece, sums_, term});
  }

  const LineSums<Sum>& sums() const { return sums_; }

 private:
  Buffer<Sum> partials_;
  LineSums<Sum> sums_;
};

}  // namespace resolvent::detail
