#pragma once

// Copies of a batch's operands in the layouts that other solvers need.

#include "batch/sparse_rows.hpp"

namespace resolvent::detail::batch {

/// Adds up the values that a pattern gives for the same entry.
template <class V>
struct SumRepeats {
  const V* given;
  Index given_entries;
  Index entries;
  const int* offsets;  ///< For each entry, into the sources.
  const int* sources;
  V* sums;

  RV_KERNEL void operator()(Index i) const {
    const V* own = given + i / entries * given_entries;
    V sum{};
    for (int k = offsets[i % entries]; k < offsets[i % entries + 1]; ++k) sum += own[sources[k]];
    sums[i] = sum;
  }
};

/// Writes each row of each listed system to a column-major matrix of zeros, and notes which matrix that is.
template <class V>
struct ExpandRows {
  Systems<V> systems;
  RowsView rows;
  V* dense;
  int* slots;

  RV_KERNEL void operator()(Index task) const {
    const Index n = systems.rows;
    const auto item = static_cast<int>(task / n);
    const auto i = static_cast<int>(task % n);
    const int system = systems.system(item);
    const V* values = systems.matrix(system);
    rows.along(
        i, [&](int place) { dense[(item * n + rows.columns[place]) * n + i] = values[rows.sources[place]]; });
    if (i == 0) slots[system] = item;
  }
};

/// Between a matrix with any strides and a column-major one.
template <class V>
struct CopyStrided {
  V* strided;
  Index row_stride;
  Index column_stride;
  V* packed;
  Index rows;
  bool conjugates;
  bool packs;

  RV_KERNEL void operator()(Index i) const {
    V& outside = strided[i % rows * row_stride + i / rows * column_stride];
    const V value = packs ? outside : packed[i];
    (packs ? packed[i] : outside) = conjugates ? conj(value) : value;
  }
};

}  // namespace resolvent::detail::batch
