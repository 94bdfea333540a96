#pragma once

// The kernels that check the user's arrays and turn them into CSR.

#include "sparse/csr.hpp"

namespace resolvent::detail {

/// The user's indices, of either width, in device memory.
struct Indices {
  const void* data;
  int width;

  RV_KERNEL Index operator[](Index i) const {
    return width == sizeof(Index) ? static_cast<const Index*>(data)[i]
                                  : static_cast<const std::int32_t*>(data)[i];
  }
};

/// Widens the row offsets, and finds the first that is out of place.
struct CopyOffsets {
  using Sum = FirstIndex;
  Indices given;
  Index rows;
  Index entries;
  Index* offsets;

  RV_KERNEL void operator()(Index row, Sum& wrong) const {
    const Index offset = offsets[row] = given[row];
    wrong.note(row, (row == 0 ? offset != 0 : offset < given[row - 1]) || (row == rows && offset != entries));
  }
};

/// Finds the first index outside [0, limit), and narrows them all if there is a target.
struct CheckIndices {
  using Sum = FirstIndex;
  Indices given;
  Index limit;
  LocalIndex* narrowed;

  RV_KERNEL void operator()(Index i, Sum& wrong) const {
    const Index index = given[i];
    wrong.note(i, index < 0 || index >= limit);
    if (narrowed != nullptr) narrowed[i] = static_cast<LocalIndex>(index);
  }
};

/// key = row × cols + column.
struct MakeKeys {
  Indices row_indices;
  Indices column_indices;
  Index cols;
  Index* keys;
  Index* origins;

  RV_KERNEL void operator()(Index i) const {
    keys[i] = row_indices[i] * cols + column_indices[i];
    origins[i] = i;
  }
};

/// 1 for the first of each group of equal keys.
struct MarkFirsts {
  const Index* keys;
  RV_KERNEL Index operator()(Index i) const { return i == 0 || keys[i] != keys[i - 1] ? 1 : 0; }
};

struct FindRowOffsets {
  const Index* keys;
  const Index* positions;
  Index triplets;
  Index cols;

  RV_KERNEL Index operator()(Index row) const {
    return positions[lower_bound(keys, 0, triplets, row * cols)];
  }
};

/// The first triplet of each group adds up the group.
template <class V>
struct MergeTriplets {
  const Index* keys;
  const Index* origins;
  const Index* positions;
  const V* given;
  Index triplets;
  Index cols;
  LocalIndex* columns;
  V* values;

  RV_KERNEL void operator()(Index first) const {
    if (MarkFirsts{keys}(first) == 0) return;
    V sum = given[origins[first]];
    for (Index i = first + 1; i < triplets && keys[i] == keys[first]; ++i) sum += given[origins[i]];
    columns[positions[first]] = static_cast<LocalIndex>(keys[first] % cols);
    values[positions[first]] = sum;
  }
};

}  // namespace resolvent::detail
