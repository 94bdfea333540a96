#pragma once

#include "core/buffer.hpp"
#include "sparse/long_rows.hpp"

namespace resolvent::detail {

/// How products deal out a matrix's rows. It follows from the row lengths alone, so it is nearly free.
struct RowPlan {
  RowPlan(Backend& backend, const Pattern& pattern);

  /// More than 1 where rows are too few to fill the GPU with a lane each.
  int lanes_per_row = 1;
  /// Whether a lane for each row, as in the packed form, would keep most lanes busy.
  bool suits_slices = false;
  /// The number of rows that have entries.
  Index filled_rows = 0;
  Buffer<Piece> pieces;
};

/// For each slice: how many pieces its long rows have.
struct MeasureSlices {
  static constexpr int occupancy = 2;
  enum Total { short_entries, lane_steps, pieces, filled_rows };
  using Sum = Sums<Index, 4>;

  Pattern pattern;
  Index* piece_counts;

  RV_KERNEL void operator()(Index slice, Sum& totals) const {
    Index longest = 0;
    Index in_short_rows = 0;
    RV_UNROLL
    for (int lane = 0; lane < warp_size; ++lane) {
      const Index row = slice * warp_size + lane;
      const Index length = pattern.length(row);
      totals[filled_rows] += length > 0 ? 1 : 0;
      const Index short_length = is_long(length) ? 0 : length;
      in_short_rows += short_length;
      longest = short_length > longest ? short_length : longest;
    }
    // Apart, so that the loop above has no branch to hold up its loads.
    Index count = 0;
    if (in_short_rows < pattern.entries_in_slice(slice)) {
      for (Index row = slice * warp_size; row < (slice + 1) * warp_size; ++row)
        count += is_long(pattern.length(row)) ? Pieces(0, pattern.length(row)).count() : 0;
    }
    totals[short_entries] += in_short_rows;
    totals[lane_steps] += longest * warp_size;
    totals[pieces] += count;
    piece_counts[slice] = count;
  }
};

struct ListPieces {
  Pattern pattern;
  const Index* first_pieces;
  Piece* pieces;

  RV_KERNEL void operator()(Index slice) const {
    Index next = first_pieces[slice];
    for (Index row = slice * warp_size; next < first_pieces[slice + 1]; ++row) {
      if (!is_long(pattern.length(row))) continue;
      const Pieces own(pattern.begin(row), pattern.end(row));
      for (int k = 0; k < own.count(); ++k) pieces[next++] = own[k];
    }
  }
};

}  // namespace resolvent::detail
