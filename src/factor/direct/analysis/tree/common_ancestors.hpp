#pragma once

// In postorder, the least common ancestor of i < j is the greatest parent of the nodes in [i, j). A tree of
// maxima over blocks of the parents finds that in log(j − i) steps.

#include "factor/direct/analysis/keys.hpp"

namespace resolvent::detail::analysis {

struct CommonAncestors {
  static constexpr int block = 8;
  Index nodes;
  const LocalIndex* parents;
  const LocalIndex*
      maxima;  ///< Of each whole block of parents, then of each whole block of those, and so on.

  /// The nodes are in one tree, and first ≤ last.
  RV_KERNEL LocalIndex operator()(LocalIndex first, LocalIndex last) const {
    LocalIndex ancestor = last;
    const LocalIndex* level = parents;
    const LocalIndex* above = maxima;
    for (Index size = nodes / block; first < last; size /= block) {
      while (first < last && first % block != 0) ancestor = std::max(ancestor, level[first++]);
      while (first < last && last % block != 0) ancestor = std::max(ancestor, level[--last]);
      first /= block;
      last /= block;
      level = above;
      above += size;
    }
    return ancestor;
  }
};

/// The parents must outlive it.
class AncestorTable {
 public:
  AncestorTable(Backend& backend, const LocalIndex* parents, Index nodes);

  const CommonAncestors& view() const { return view_; }

 private:
  Buffer<LocalIndex> maxima_;
  CommonAncestors view_;
};

struct FindBlockMaxima {
  const LocalIndex* level;
  LocalIndex* maxima;

  RV_KERNEL void operator()(Index i) const {
    const LocalIndex* own = level + i * CommonAncestors::block;
    LocalIndex greatest = own[0];
    for (int k = 1; k < CommonAncestors::block; ++k) greatest = std::max(greatest, own[k]);
    maxima[i] = greatest;
  }
};

/// A row of L is a subtree: the union of the paths from the row's entries in A up to the row's own node.
/// Taken in postorder, each entry adds the part of its path below the point where it meets the one before
/// (Gilbert, Ng and Peyton, SIAM J. Matrix Anal. Appl. 15(4), 1994).
struct RowSubtrees {
  EntryKeys packing;
  const Index* keys;  ///< Ascending pairs of a row and a node.
  CommonAncestors common_ancestor;

  RV_KERNEL LocalIndex row(Index k) const { return packing.row(keys[k]); }
  RV_KERNEL LocalIndex start(Index k) const { return packing.column(keys[k]); }
  /// The first node that is not on entry k's part.
  RV_KERNEL LocalIndex end(Index k, LocalIndex node_of_row) const {
    return k > 0 && row(k - 1) == row(k) ? common_ancestor(start(k - 1), start(k)) : node_of_row;
  }
};

}  // namespace resolvent::detail::analysis
