#pragma once

// The size of a Cholesky factor, found from the elimination tree without storing it.

#include "operator/factor_watch.hpp"
#include "ordering/pattern.hpp"

namespace resolvent::detail::host {

inline constexpr LocalIndex no_parent = -1;

/// The unknowns are numbered by their steps, so that each subtree is a range that ends in its root.
struct EliminationTree {
  Order order;  ///< It has the same fill as the order that was given.
  std::vector<LocalIndex> parents;
  std::vector<LocalIndex> counts;  ///< Of the entries in each column of L, with the diagonal.

  double entries() const;
  /// The sum of the counts' squares, which is twice the multiplications that L takes.
  double squares() const;
};

/// A parent follows its children.
std::vector<LocalIndex> subtree_sizes(const std::vector<LocalIndex>& parents);

/// How many threads share a symbolic step. Each keeps work arrays of its own, so more would be slower.
int symbolic_shares(PatternView pattern, Threads threads);

/// For a symmetric pattern, in time that is nearly proportional to its entries. The threads do not change the
/// result.
EliminationTree elimination_tree(PatternView graph, const Order& order, Threads threads = {},
                                 const FactorWatch& watch = {});

}  // namespace resolvent::detail::host
