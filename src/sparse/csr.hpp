#pragma once

#include "vector/reductions.hpp"

namespace resolvent::detail {

/// The index arrays of a CSR matrix, in device memory.
struct Pattern {
  Index rows = 0;
  Index entries = 0;
  const Index* offsets = nullptr;
  const LocalIndex* columns = nullptr;

  /// Rows past the last are empty.
  RV_KERNEL Index begin(Index row) const { return offsets[row < rows ? row : rows]; }
  RV_KERNEL Index end(Index row) const { return begin(row + 1); }
  RV_KERNEL Index length(Index row) const { return end(row) - begin(row); }

  /// A slice is warp_size consecutive rows.
  RV_KERNEL Index slices() const { return ceil_div(rows, warp_size); }
};

template <class V>
struct Csr : Pattern {
  const V* values = nullptr;
};

/// value × x[column] for Count entries, warp_size apart from `first`; zero from `end` on.
/// All loads of a kind are issued before the first is used.
template <int Count, class V>
RV_KERNEL Sums<V, Count> gather_products(const Csr<V>& matrix, const V* x, Index first, Index end) {
  const int left = static_cast<int>(end - first < Count * warp_size ? end - first : Count * warp_size);
  Sums<LocalIndex, Count> columns;
  Sums<V, Count> terms;
  Sums<V, Count> inputs;
  RV_UNROLL
  for (int k = 0; k < Count; ++k) {
    if (k * warp_size < left) columns[k] = load_streaming(matrix.columns + first + k * warp_size);
  }
  RV_UNROLL
  for (int k = 0; k < Count; ++k) {
    if (k * warp_size < left) terms[k] = load_streaming(matrix.values + first + k * warp_size);
  }
  RV_UNROLL
  for (int k = 0; k < Count; ++k) {
    if (k * warp_size < left) inputs[k] = x[columns[k]];
  }
  RV_UNROLL
  for (int k = 0; k < Count; ++k) terms[k] = unfused_product(terms[k], inputs[k]);
  return terms;
}

/// The first position in the ascending values[first, last) that holds `wanted` or more; else `last`.
template <class Value>
RV_KERNEL Index lower_bound(const Value* values, Index first, Index last, Index wanted) {
  while (first < last) {
    const Index middle = first + (last - first) / 2;
    if (values[middle] < wanted) {
      first = middle + 1;
    } else {
      last = middle;
    }
  }
  return first;
}

}  // namespace resolvent::detail
