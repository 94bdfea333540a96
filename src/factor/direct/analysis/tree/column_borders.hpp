#pragma once

// The column counts of L. Each path of a row's subtree adds 1 at its start and takes 1 away at its end, so
// the sum over a column's subtree counts the paths through it.

#include "core/atomics.hpp"
#include "factor/direct/analysis/tree/common_ancestors.hpp"
#include "factor/direct/analysis/tree/postorder.hpp"

namespace resolvent::detail::analysis {

/// Gives the entries the nodes' new numbers, and sorts them.
void renumber(Backend& backend, const Postorder& postorder, EntryList& lower);

/// How many entries each column of L has below its diagonal. The entries must be sorted.
Buffer<LocalIndex> column_borders(Backend& backend, const Forest& forest, const EntryList& lower);

struct RenumberEntries {
  EntryKeys packing;
  const LocalIndex* places;
  Index* keys;

  RV_KERNEL void operator()(Index k) const {
    keys[k] = packing(places[packing.row(keys[k])], places[packing.column(keys[k])]);
  }
};

struct MarkPaths {
  RowSubtrees paths;
  Index* marks;

  RV_KERNEL void operator()(Index k) const {
    const LocalIndex end = paths.end(k, paths.row(k));
    if (end == paths.start(k)) return;
    atomic_add(marks + paths.start(k), 1);
    atomic_add(marks + end, -1);
  }
};

struct SumSubtrees {
  const LocalIndex* firsts;
  const Index* marks_before;
  LocalIndex* sums;

  RV_KERNEL void operator()(Index node) const {
    sums[node] = static_cast<LocalIndex>(marks_before[node + 1] - marks_before[firsts[node]]);
  }
};

}  // namespace resolvent::detail::analysis
