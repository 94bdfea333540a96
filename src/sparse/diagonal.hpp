#pragma once

#include "core/in_turn.hpp"
#include "sparse/product/long_rows.hpp"

namespace resolvent::detail {

/// Rows may be unsorted or repeat a column, so all of a row is searched: by one lane, or by the warp if it is
/// long.
template <class V>
struct FindDiagonal {
  static constexpr int occupancy = 4;
  static constexpr int in_flight = 16;

  Csr<V> matrix;
  Index size;
  V* diagonal;
  int* has_diagonal_rows = nullptr;  ///< If given, it is set to 1 where a row has no other entries but zeros.

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, Index slice) const {
    const Index first_row = slice * warp_size;
    LaneMask long_rows = warp.ballot(
        [&](int lane) { return first_row + lane < size && is_long(matrix.length(first_row + lane)); });
    warp.each([&](int lane) {
      const Index row = first_row + lane;
      if (row >= size || has_lane(long_rows, lane)) return;
      V sum{};
      for (Index k = matrix.begin(row), end = matrix.end(row); k < end; ++k) {
        if (matrix.columns[k] == row) sum += matrix.values[k];
      }
      store(row, sum);
    });

    for (; long_rows != 0; long_rows &= long_rows - 1) {
      const Index row = first_row + first_lane(long_rows);
      auto sums = warp.template per_lane<V>();
      warp.each([&](int lane) { sums[lane] = search_share(row, lane); });
      warp.sum_groups(sums, warp_size);
      warp.each([&](int lane) {
        if (lane == 0) store(row, sums[lane]);
      });
    }
  }

  /// A row's first entry nearly always ends the search, so it reads hardly any more memory.
  RV_KERNEL void store(Index row, V entry) const {
    diagonal[row] = entry;
    if (has_diagonal_rows == nullptr || entry == V{}) return;
    for (Index k = matrix.begin(row), end = matrix.end(row); k < end; ++k) {
      if (matrix.columns[k] != row && matrix.values[k] != V{}) return;
    }
    publish(has_diagonal_rows, 1);
  }

  RV_KERNEL V search_share(Index row, int lane) const {
    V sum{};
    for (Index first = matrix.begin(row) + lane, end = matrix.end(row); first < end;
         first += in_flight * warp_size) {
      Sums<LocalIndex, in_flight> columns;
      RV_UNROLL
      for (int k = 0; k < in_flight; ++k)
        columns[k] = first + k * warp_size < end ? matrix.columns[first + k * warp_size] : -1;
      RV_UNROLL
      for (int k = 0; k < in_flight; ++k) {
        if (columns[k] == row) sum += matrix.values[first + k * warp_size];
      }
    }
    return sum;
  }
};

}  // namespace resolvent::detail
