#pragma once

// Where the layouts of rows and columns differ, a row's diagonal entry may lie in either block.

#include "sparse/csr.hpp"

namespace resolvent::detail {

/// The part of the whole matrix's diagonal that lies in one block.
struct BlockDiagonal {
  Pattern pattern{};
  bool is_sorted = false;
  Index shift = 0;                      ///< From a row to its diagonal's column,
  const LocalIndex* columns = nullptr;  ///< unless those are listed. One that is out of range is never met.

  RV_KERNEL Index column(Index row) const { return columns != nullptr ? columns[row] : row + shift; }
  RV_KERNEL Index find(Index row) const {
    return pattern.entries > 0 ? find_entry(pattern, row, column(row), is_sorted) : no_entry;
  }
};

/// Finds the diagonal entry of each listed row, or with no list of each row, and the first row that has it in
/// neither block.
struct LocateDiagonal {
  using Sum = FirstIndex;
  BlockDiagonal local;
  BlockDiagonal off_rank;
  const Index* rows;
  Index* local_places;
  Index* off_rank_places;  ///< Null if that block has none of the diagonal.

  RV_KERNEL void operator()(Index i, Sum& missing) const {
    const Index row = rows != nullptr ? rows[i] : i;
    const Index own = local_places[i] = local.find(row);
    Index other = no_entry;
    if (off_rank_places != nullptr) other = off_rank_places[i] = off_rank.find(row);
    missing.note(row, own == no_entry && other == no_entry);
  }
};

template <class V>
struct AddBlockDiagonal {
  BlockDiagonal block;
  const V* values;
  V* d;

  RV_KERNEL void operator()(Index row) const {
    const Index col = block.column(row);
    V sum = d[row];
    for (Index k = block.pattern.begin(row), end = block.pattern.end(row); k < end; ++k) {
      if (block.pattern.columns[k] == col) sum += values[k];
    }
    d[row] = sum;
  }
};

/// Sets the diagonal to d, or with no d adds alpha. Of repeated entries the first takes the value.
template <class V>
struct UpdateDiagonal {
  BlockDiagonal block;
  const Index* places;
  const V* d;
  V alpha;
  V* values;

  RV_KERNEL void operator()(Index row) const {
    const Index place = places[row];
    if (place == no_entry) return;
    values[place] = d != nullptr ? d[row] : values[place] + alpha;
    if (d == nullptr || block.is_sorted) return;
    for (Index k = place + 1, end = block.pattern.end(row); k < end; ++k) {
      if (block.pattern.columns[k] == block.pattern.columns[place]) values[k] = V{};
    }
  }
};

template <class V>
struct ZeroRows {
  Pattern pattern;
  const Index* rows;
  const Index* diagonal_places;  ///< Null if the diagonal becomes zero too.
  V diagonal;
  V* values;

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, Index i) const {
    const Index place = diagonal_places != nullptr ? diagonal_places[i] : no_entry;
    warp.each([&](int lane) {
      for (Index k = pattern.begin(rows[i]) + lane, end = pattern.end(rows[i]); k < end; k += warp_size) {
        values[k] = k == place ? diagonal : V{};
      }
    });
  }
};

}  // namespace resolvent::detail
