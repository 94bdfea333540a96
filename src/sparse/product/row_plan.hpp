#pragma once

#include "core/buffer.hpp"
#include "sparse/product/long_rows.hpp"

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
  Index longest_row = 0;
  /// Empty also where a warp for each row is quicker than a launch for the pieces.
  Buffer<Piece> pieces;
};

/// What the lengths of some slices' rows say about the work on them.
struct RowLengths {
  Index short_entries = 0;
  Index lane_steps = 0;  ///< With a lane for each short row, and the idle lanes counted.
  Index pieces = 0;
  Index filled_rows = 0;
  Index load = 0;  ///< Entries, of which a long row counts long_row: taking its pieces' sums is as slow.
  Highest<Index> heaviest_load{};
  Highest<Index> longest_row{};

  RV_KERNEL RowLengths& operator+=(const RowLengths& other) {
    short_entries += other.short_entries;
    lane_steps += other.lane_steps;
    pieces += other.pieces;
    filled_rows += other.filled_rows;
    load += other.load;
    heaviest_load += other.heaviest_load;
    longest_row += other.longest_row;
    return *this;
  }
};

/// Also leaves each slice's number of pieces.
struct MeasureSlices {
  static constexpr int occupancy = 2;
  using Sum = RowLengths;

  Pattern pattern;
  Index* piece_counts;

  RV_KERNEL void operator()(Index slice, Sum& totals) const {
    RowLengths own;
    RV_UNROLL
    for (int lane = 0; lane < warp_size; ++lane) {
      const Index length = pattern.length(slice * warp_size + lane);
      own.filled_rows += length > 0 ? 1 : 0;
      const Index short_length = is_long(length) ? 0 : length;
      own.short_entries += short_length;
      own.longest_row += {short_length};
    }
    own.lane_steps = own.longest_row.value * warp_size;
    own.load = own.short_entries;
    // Apart, so that the loop above has no branch to hold up its loads.
    if (own.short_entries < pattern.entries_in_slice(slice)) {
      for (Index row = slice * warp_size; row < (slice + 1) * warp_size; ++row) {
        const Index length = pattern.length(row);
        if (is_long(length))
          own += {.pieces = Pieces(0, length).count(), .load = long_row, .longest_row = {length}};
      }
    }
    own.heaviest_load = {own.load};
    totals += own;
    piece_counts[slice] = own.pieces;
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
