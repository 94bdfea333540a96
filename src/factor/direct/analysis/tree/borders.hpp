#pragma once

// A row is in the border of each front of its subtree, other than its own. The subtrees are listed row by
// row, with a thread for each front on them, and a stable sort by front then makes each border ascend.

#include "factor/direct/analysis/tree/common_ancestors.hpp"
#include "sparse/csr.hpp"

namespace resolvent::detail::analysis {

/// The tree of fronts, in device memory. A root has a depth of 0.
struct FrontTable {
  Index size;
  const LocalIndex* first_pivots;  ///< They end with the number of steps.
  const LocalIndex* parents;
  const LocalIndex* depths;
  const LocalIndex* by_depth;  ///< Those of one depth ascend.
  const LocalIndex* depth_starts;

  /// In postorder, it is the first front of that depth from this one on.
  RV_KERNEL LocalIndex ancestor_at(LocalIndex depth, LocalIndex front) const {
    return by_depth[lower_bound(by_depth, depth_starts[depth], depth_starts[depth + 1], front)];
  }
};

struct FindOwners {
  FrontTable fronts;
  const LocalIndex* order;
  LocalIndex* owners;  ///< The front of each unknown.

  RV_KERNEL void operator()(Index step) const {
    owners[order[step]] =
        static_cast<LocalIndex>(lower_bound(fronts.first_pivots, 1, fronts.size, step + 1) - 1);
  }
};

/// A row's step, and an earlier front that it is coupled to. Only consecutive repeats are left out.
struct CoupledFront {
  Pattern graph;
  const LocalIndex* steps;
  const LocalIndex* owners;
  EntryKeys packing;

  RV_KERNEL bool selects(LocalIndex row, LocalIndex column, Index k) const {
    return owners[column] < owners[row] &&
           (k == graph.offsets[row] || owners[graph.columns[k - 1]] != owners[column]);
  }
  RV_KERNEL Index key(LocalIndex row, LocalIndex column) const { return packing(steps[row], owners[column]); }
};

struct MeasurePaths {
  RowSubtrees paths;
  const LocalIndex* order;
  const LocalIndex* owners;
  const LocalIndex* depths;
  Index* lengths;

  RV_KERNEL void operator()(Index k) const {
    lengths[k] = depths[paths.start(k)] - depths[paths.end(k, owners[order[paths.row(k)]])];
  }
};

struct ListPaths {
  RowSubtrees paths;
  Index path_count;
  const Index* starts;
  FrontTable fronts;
  Index* listed_fronts;
  Index* listed_rows;

  RV_KERNEL void operator()(Index i) const {
    const Index k = lower_bound(starts, 1, path_count, i + 1) - 1;
    const LocalIndex start = paths.start(k);
    const auto rise = static_cast<LocalIndex>(i - starts[k]);
    listed_fronts[i] = rise == 0 ? start : fronts.ancestor_at(fronts.depths[start] - rise, start);
    listed_rows[i] = paths.row(k);
  }
};

struct PlaceInParents {
  FrontTable fronts;
  const Index* offsets;  ///< Of the fronts' borders.
  const Index* listed_fronts;
  const Index* listed_rows;
  LocalIndex* borders;
  LocalIndex* places;

  RV_KERNEL void operator()(Index i) const {
    const LocalIndex parent = fronts.parents[listed_fronts[i]];
    const Index row = listed_rows[i];
    const Index end_of_pivots = fronts.first_pivots[parent + 1];
    Index place = std::min(row, end_of_pivots) - fronts.first_pivots[parent];
    if (row >= end_of_pivots)
      place += lower_bound(listed_rows, offsets[parent], offsets[parent + 1], row) - offsets[parent];
    borders[i] = static_cast<LocalIndex>(row);
    places[i] = static_cast<LocalIndex>(place);
  }
};

}  // namespace resolvent::detail::analysis
