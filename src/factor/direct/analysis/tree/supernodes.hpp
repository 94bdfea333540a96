#pragma once

// Kernels cut the postorder into runs of columns that surely belong in one front. That leaves the host far
// fewer to amalgamate.

#include "factor/direct/analysis/tree/postorder.hpp"
#include "factor/direct/front_shapes.hpp"

namespace resolvent::detail::analysis {

struct PlaceUnknowns {
  const LocalIndex* order;
  const LocalIndex* places;
  Index* unknowns;

  RV_KERNEL void operator()(Index step) const { unknowns[places[step]] = order[step]; }
};

/// The first of two partners takes on the pattern of the second, as it will in a 2 × 2 pivot.
struct WidenPartners {
  const LocalIndex* parents;
  const Index* unknowns;
  const LocalIndex* partners;
  LocalIndex* borders;

  RV_KERNEL void operator()(Index column) const {
    if (parents[column] == column + 1 && partners[unknowns[column]] == unknowns[column + 1])
      borders[column] = borders[column + 1] + 1;
  }
};

/// A run goes on through a small subtree, and to a parent that has the same pattern.
struct MarkEndsOfRuns {
  static constexpr int most_small_columns = 32;
  static constexpr int zeros_on_a_gpu = 256;
  static constexpr int zeros_on_a_core = 32;
  Forest forest;
  const LocalIndex* borders;
  int most_small_zeros;
  Index* ends;

  /// The subtrees within a small one are small too.
  RV_KERNEL bool is_small(LocalIndex root) const {
    if (root - forest.firsts[root] >= most_small_columns) return false;
    Index zeros = 0;
    for (LocalIndex column = forest.firsts[root]; column < root; ++column)
      zeros += borders[root] + (root - column) - borders[column];
    return zeros <= most_small_zeros;
  }

  RV_KERNEL void operator()(Index column) const {
    const LocalIndex parent = forest.parents[column];
    const bool goes_on =
        parent != host::no_parent &&
        ((parent == column + 1 && borders[column] == borders[parent] + 1) || is_small(parent));
    ends[column] = goes_on ? 0 : 1;
  }
};

/// It leaves `pivots` at the end of the run, and `first_pivot` at 0.
struct DescribeRuns {
  const LocalIndex* parents;
  const LocalIndex* borders;
  const Index* runs;  ///< Of the columns.
  host::FrontShape* shapes;

  RV_KERNEL void operator()(Index column) const {
    if (runs[column + 1] == runs[column]) return;
    const LocalIndex parent = parents[column];
    shapes[runs[column]] = {0, static_cast<LocalIndex>(column + 1), borders[column],
                            parent == host::no_parent ? parent : static_cast<LocalIndex>(runs[parent])};
  }
};

/// Replaces each column's run by a key that sorts it into its front.
struct KeyByFront {
  const LocalIndex* fronts_of_runs;
  const Index* unknowns;
  const bool* comes_last;
  Index* runs;

  RV_KERNEL void operator()(Index column) const {
    const bool is_late = comes_last != nullptr && comes_last[unknowns[column]];
    runs[column] = 2 * Index{fronts_of_runs[runs[column]]} + (is_late ? 1 : 0);
  }
};

struct RecordOrder {
  const Index* unknowns;
  LocalIndex* order;
  LocalIndex* steps;

  RV_KERNEL void operator()(Index step) const {
    order[step] = static_cast<LocalIndex>(unknowns[step]);
    steps[unknowns[step]] = static_cast<LocalIndex>(step);
  }
};

}  // namespace resolvent::detail::analysis
