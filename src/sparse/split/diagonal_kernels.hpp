#pragma once

// Where the layouts of rows and columns differ, a row's diagonal entry may lie in either block.

#include "sparse/csr.hpp"

namespace resolvent::detail {

/// The part of the whole matrix's diagonal that lies in one block.
struct BlockDiagonal {
  Pattern pattern{};
  Index shift = 0;                      ///< From a row to its diagonal's column,
  const LocalIndex* columns = nullptr;  ///< unless those are listed. One that is out of range is never met.

  RV_KERNEL Index column(Index row) const { return columns != nullptr ? columns[row] : row + shift; }
  RV_KERNEL Index find(Index row) const {
    return pattern.entries > 0 ? find_entry(pattern, row, column(row), false) : no_entry;
  }
};

/// Of the listed rows, or with no list of all, the first that has it in neither block.
struct FindRowWithoutDiagonal {
  using Sum = FirstIndex;
  BlockDiagonal local;
  BlockDiagonal off_rank;
  const Index* rows;

  RV_KERNEL void operator()(Index i, Sum& missing) const {
    const Index row = rows != nullptr ? rows[i] : i;
    missing.note(row, local.find(row) == no_entry && off_rank.find(row) == no_entry);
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
struct UpdateBlockDiagonal {
  BlockDiagonal block;
  const Index* rows;  ///< Null for all.
  const V* d;
  V alpha;
  V* values;

  RV_KERNEL void operator()(Index i) const {
    const Index row = rows != nullptr ? rows[i] : i;
    const Index place = block.find(row);
    if (place == no_entry) return;
    values[place] = d != nullptr ? d[row] : values[place] + alpha;
    for (Index k = place + 1, end = block.pattern.end(row); d != nullptr && k < end; ++k) {
      if (block.pattern.columns[k] == block.pattern.columns[place]) values[k] = V{};
    }
  }
};

}  // namespace resolvent::detail
