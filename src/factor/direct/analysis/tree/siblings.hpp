#pragma once

// A front adds up its children's contributions in turn, which is slow for the hub of a star. So in a large
// family, the last sibling of each block adopts the others, then the last of each block of blocks, and so on.
// Every node keeps its ancestors and its place in the postorder, so the result is still an assembly tree.

#include "core/atomics.hpp"
#include "factor/direct/analysis/tree/postorder.hpp"
#include "sparse/csr.hpp"

namespace resolvent::detail::analysis {

/// Returns whether the forest has changed, and with it the columns' borders. Blocks.
bool adopt_siblings(Backend& backend, const Forest& forest, const LocalIndex* borders);

struct ListSiblingBorders {
  const Index* children;
  const LocalIndex* borders;
  Index* listed;

  RV_KERNEL void operator()(Index k) const { listed[k] = borders[children[k]]; }
};

struct AdoptSiblings {
  using Sum = Index;
  static constexpr Index block = 16;
  static constexpr Index large_family = 2 * block;
  /// An adopter's border is the union of its block's, which must be known to be no wider than this.
  static constexpr Index widest_union = 64;

  Forest forest;
  const LocalIndex* borders;
  const Index* parents;  ///< These two are the Families'.
  const Index* children;
  const Index* borders_before;

  RV_KERNEL void operator()(Index k, Sum& adopted) const {
    const Index parent = parents[k];
    constexpr Index reach = large_family / 2;
    const bool may_be_large = (k >= reach && parents[k - reach] == parent) ||
                              (k + reach < forest.size && parents[k + reach] == parent);
    if (parent == forest.size || !may_be_large) return;
    const Index eldest = lower_bound(parents, 0, k, parent);
    const Index end = lower_bound(parents, k, forest.size, parent + 1);
    if (end - eldest <= large_family || k == end - 1) return;

    // The least block that this sibling does not end.
    Index span = block;
    while ((k - eldest + 1) % span == 0) span *= block;
    const Index first = k - (k - eldest) % span;
    const Index last = std::min(first + span, end) - 1;
    if (borders_before[last + 1] - borders_before[first] > widest_union && borders[parent] >= widest_union)
      return;

    // The first of a block adopts none, so its subtree stays as it is.
    forest.parents[children[k]] = static_cast<LocalIndex>(children[last]);
    atomic_min(forest.firsts + children[last], forest.firsts[children[first]]);
    ++adopted;
  }
};

}  // namespace resolvent::detail::analysis
