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
  enum Total { short_entries, lane_steps, pieces, filled_rows };
  using Sum = Sums<Index, 4>;

  Pattern pattern;
  Index* piece_counts;

  RV_KERNEL void operator()(Index slice, Sum& totals) const {
    Index longest = 0;
    Index count = 0;
    for (Index row = slice * warp_size; row < (slice + 1) * warp_size; ++row) {
      const Index length = pattern.length(row);
      totals[filled_rows] += length > 0 ? 1 : 0;
      if (is_long(length)) {
        count += Pieces(0, length).count();
      } else {
        totals[short_entries] += length;
        longest = length > longest ? length : longest;
      }
    }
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
