#pragma once

// The kernels that rearrange patterns. None sees a value, so each is compiled once.

#include "sparse/csr.hpp"

namespace resolvent::detail {

/// The row that holds an entry.
RV_KERNEL Index row_of(const Pattern& pattern, Index entry) {
  return lower_bound(pattern.offsets, 1, pattern.rows, entry + 1) - 1;
}

struct KeyByColumn {
  const LocalIndex* columns;
  Index* keys;
  Index* origins;

  RV_KERNEL void operator()(Index entry) const {
    keys[entry] = columns[entry];
    origins[entry] = entry;
  }
};

/// Where the sorted keys reach row × keys_per_row.
struct FindRowStart {
  const Index* keys;
  Index count;
  Index keys_per_row;

  RV_KERNEL Index operator()(Index row) const { return lower_bound(keys, 0, count, row * keys_per_row); }
};

struct FindRowOfOrigin {
  Pattern pattern;
  const Index* origins;

  RV_KERNEL LocalIndex operator()(Index entry) const {
    return static_cast<LocalIndex>(row_of(pattern, origins[entry]));
  }
};

}  // namespace resolvent::detail
