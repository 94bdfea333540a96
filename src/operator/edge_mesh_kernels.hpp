#pragma once

#include "sparse/csr.hpp"

namespace resolvent::detail {

/// A rank's rows of a discrete gradient. On one rank the off-rank block has no rows.
template <class V>
struct GradientRows {
  Csr<V> local;
  Csr<V> off_rank;

  struct Ends {
    int count = 0;
    V sum{};
    RealOf<V> size = 0;
  };

  /// Of the entries that are not zero.
  RV_KERNEL Ends ends_of(Index edge) const {
    Ends ends;
    add(local, edge, ends);
    if (off_rank.rows > 0) add(off_rank, edge, ends);
    return ends;
  }

  RV_KERNEL static void add(const Csr<V>& block, Index edge, Ends& ends) {
    for (Index k = block.begin(edge), end = block.end(edge); k < end; ++k) {
      ends.count += block.values[k] == V{} ? 0 : 1;
      ends.sum += block.values[k];
      ends.size += modulus(block.values[k]);
    }
  }
};

/// Finds a row that is not a multiple of the difference between two vertices. Either may have been left out.
template <class V>
struct FindMalformedEdge {
  using Sum = FirstIndex;
  GradientRows<V> gradient;

  RV_KERNEL void operator()(Index edge, Sum& malformed) const {
    const auto ends = gradient.ends_of(edge);
    const bool is_difference = ends.count == 2 && modulus(ends.sum) <= 1e-5 * ends.size;
    malformed.note(edge, !is_finite(ends.size) || (ends.count >= 2 && !is_difference));
  }
};

/// Clears the components of an edge's vector that are only rounding errors in the coordinates, and all of
/// them if the edge lacks a vertex. Counts the edges that keep a vector, and those whose vector is not
/// finite.
template <class V>
struct CleanEdgeVectors {
  enum Total { usable, not_finite };
  using Sum = Sums<Index, 2>;
  GradientRows<V> gradient;
  V* vectors;
  Index stride;
  int axes;

  RV_KERNEL void operator()(Index edge, Sum& totals) const {
    constexpr double negligible_share = 1e-6;
    double length = 0;
    for (int axis = 0; axis < axes; ++axis) length += modulus(vectors[axis * stride + edge]);
    const bool has_both_ends = gradient.ends_of(edge).count == 2;
    for (int axis = 0; axis < axes; ++axis) {
      V& component = vectors[axis * stride + edge];
      if (!has_both_ends || modulus(component) < negligible_share * length) component = V{};
    }
    totals[usable] += has_both_ends && length > 0 ? 1 : 0;
    totals[not_finite] += is_finite(length) ? 0 : 1;
  }
};

}  // namespace resolvent::detail
