#pragma once

#include <climits>

#include "sparse/for_each_row.hpp"

namespace resolvent::detail {

/// With a smaller share of entries, padding costs more than blocks gain. Pairs of a stencil's rows have half.
inline constexpr double least_fill_of_blocks = 0.55;

/// Counts the sampled nodes that look like a solid's, were there 2 or 3 axes. Their blocks are well filled,
/// and a translation along one axis takes no force along another, although the two are coupled.
template <class V>
struct SampleSolidNodes {
  static constexpr int occupancy = 2;
  static constexpr Index longest_sampled = 512;
  enum Total { sampled, of_two_axes, of_three_axes };
  using Sum = Sums<Index, 3>;
  Csr<V> matrix;
  Index stride;  ///< A multiple of 6.

  RV_KERNEL void operator()(Index sample, Sum& totals) const {
    const Index row = sample / 2 * stride;
    if (sample % 2 == 0) {
      totals[sampled] += matrix.length(row) > 1 ? 1 : 0;
      totals[of_two_axes] += is_balanced<2>(row) && is_filled<2>(row) ? 1 : 0;
    } else {
      totals[of_three_axes] += is_balanced<3>(row) && is_filled<3>(row) ? 1 : 0;
    }
  }

  template <int Axes>
  RV_KERNEL bool is_balanced(Index row) const {
    if (matrix.length(row) > longest_sampled) return false;
    double force = 0;
    double size = 0;
    for (Index k = matrix.begin(row), end = matrix.end(row); k < end; ++k) {
      const double value = real(matrix.values[k]);
      force += matrix.columns[k] % Axes == 1 ? value : 0;
      size += matrix.columns[k] % Axes == 1 ? std::abs(value) : 0;
    }
    constexpr double negligible = 1e-3;
    return std::abs(force) < negligible * size;
  }

  /// It merges the node's rows. If they are not sorted, it finds too many blocks.
  template <int Axes>
  RV_KERNEL bool is_filled(Index row) const {
    const Index entries = matrix.begin(row + Axes) - matrix.begin(row);
    if (entries > Axes * longest_sampled) return false;
    Sums<Index, Axes> next;
    RV_UNROLL
    for (int i = 0; i < Axes; ++i) next[i] = matrix.begin(row + i);
    int blocks = -1;
    for (int block = -1; block != INT_MAX; ++blocks) {
      int least = INT_MAX;
      RV_UNROLL
      for (int i = 0; i < Axes; ++i) {
        const Index end = matrix.end(row + i);
        while (next[i] < end && matrix.columns[next[i]] / Axes == block) ++next[i];
        if (next[i] < end) least = std::min(least, matrix.columns[next[i]] / Axes);
      }
      block = least;
    }
    return static_cast<double>(entries) >= least_fill_of_blocks * blocks * Axes * Axes;
  }
};

/// Into zeros.
template <class V>
struct CopyToPadded {
  using Sum = NoResult;
  Csr<V> matrix;
  Pattern padded;
  V* values;

  RV_KERNEL static bool skips(Index /*row*/) { return false; }
  RV_KERNEL Index load(Index row, Index k) const { return find_entry(padded, row, matrix.columns[k]); }
  RV_KERNEL void add(Index /*row*/, Index k, Index place, Sum& /*sum*/) const {
    values[place] = matrix.values[k];
  }
  RV_KERNEL static void finish(Index /*row*/, Sum /*sum*/) {}
};

}  // namespace resolvent::detail
