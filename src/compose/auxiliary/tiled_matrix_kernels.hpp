#pragma once

#include "sparse/for_each_row.hpp"

namespace resolvent::detail {

/// Where the entries of several tiles of one pattern lie, when those are side by side, or else one below
/// another.
struct TilePlaces {
  Pattern tile;
  int count;
  bool is_side_by_side;

  RV_KERNEL Index place(int which, Index row, Index k) const {
    return is_side_by_side ? k + (count - 1) * tile.begin(row) + which * tile.length(row)
                           : which * tile.entries + k;
  }

  /// The offset of each row of the whole, and of the end.
  RV_KERNEL Index operator()(Index row) const {
    if (is_side_by_side || tile.rows == 0) return count * tile.begin(row);
    return row / tile.rows * tile.entries + tile.begin(row % tile.rows);
  }
};

/// Copies one tile's columns or values into the whole, and adds a shift to each.
template <class Entry>
struct CopyIntoTile {
  using Sum = NoResult;
  TilePlaces places;
  int which;
  const Entry* from;
  Entry shift;
  Entry* to;

  RV_KERNEL static bool skips(Index /*row*/) { return false; }
  RV_KERNEL Entry load(Index /*row*/, Index k) const { return from[k]; }
  RV_KERNEL void add(Index row, Index k, Entry entry, Sum& /*sum*/) const {
    to[places.place(which, row, k)] = entry + shift;
  }
  RV_KERNEL static void finish(Index /*row*/, Sum /*sum*/) {}
};

}  // namespace resolvent::detail
