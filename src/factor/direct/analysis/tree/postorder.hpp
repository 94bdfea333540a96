#pragma once

// The postorder of a forest, from its Euler tour (Tarjan and Vishkin, SIAM J. Comput. 14(4), 1985). The tour
// enters a node, goes round its children, and leaves it. Pointer jumping counts the nodes that are yet to be
// left.

#include "core/buffer.hpp"
#include "factor/direct/analysis/keys.hpp"
#include "ordering/column_counts.hpp"

namespace resolvent::detail::analysis {

/// A forest in which node i's subtree is [firsts[i], i].
struct Forest {
  Index size;
  LocalIndex* parents;
  LocalIndex* firsts;
};

/// Siblings keep their order.
struct Postorder {
  Postorder(Backend& backend, const Buffer<LocalIndex>& given_parents);

  Forest forest() const { return {parents.size(), parents.data(), firsts.data()}; }

  Buffer<LocalIndex> places;  ///< The new number of each node. The rest is in those numbers.
  Buffer<LocalIndex> parents;
  Buffer<LocalIndex> firsts;
};

/// The nodes, sorted by their parents. The roots come last, with the number of nodes for a parent.
struct Families {
  Families(Backend& backend, const LocalIndex* parents_of_nodes, Index nodes);

  Buffer<Index> parents;
  Buffer<Index> children;
};

struct KeyByParent {
  const LocalIndex* parents;
  Index nodes;
  Index* keys;
  Index* children;

  RV_KERNEL void operator()(Index node) const {
    keys[node] = parents[node] == host::no_parent ? nodes : parents[node];
    children[node] = node;
  }
};

/// A stretch of the tour, from one stop up to another.
struct alignas(8) Stretch {
  static constexpr std::uint32_t end_of_tour = std::numeric_limits<std::uint32_t>::max();
  std::uint32_t next;
  LocalIndex nodes_left;

  RV_KERNEL static std::uint32_t entering(Index node) { return static_cast<std::uint32_t>(2 * node); }
  RV_KERNEL static std::uint32_t leaving(Index node) { return entering(node) + 1; }
};

struct TourAsLeaf {
  Stretch* tour;

  RV_KERNEL void operator()(Index node) const { tour[Stretch::entering(node)] = {Stretch::leaving(node), 0}; }
};

struct TourFamilies {
  Index nodes;
  const Index* parents;
  const Index* children;
  Stretch* tour;

  RV_KERNEL void operator()(Index k) const {
    const Index parent = parents[k];
    const bool is_root = parent == nodes;
    if (!is_root && (k == 0 || parents[k - 1] != parent))
      tour[Stretch::entering(parent)].next = Stretch::entering(children[k]);
    std::uint32_t next = Stretch::end_of_tour;
    if (k + 1 < nodes && parents[k + 1] == parent) {
      next = Stretch::entering(children[k + 1]);
    } else if (!is_root) {
      next = Stretch::leaving(parent);
    }
    tour[Stretch::leaving(children[k])] = {next, 1};
  }
};

struct JoinStretches {
  static constexpr int at_once = 4;
  const Stretch* tour;
  Stretch* joined;

  RV_KERNEL void operator()(Index stop) const {
    Stretch all = tour[stop];
    for (int taken = 1; taken < at_once && all.next != Stretch::end_of_tour; ++taken) {
      const Stretch more = tour[all.next];
      all = {more.next, all.nodes_left + more.nodes_left};
    }
    joined[stop] = all;
  }
};

/// Every stretch now runs to the end of the tour.
struct NumberByTour {
  const Stretch* tour;
  const LocalIndex* given_parents;
  LocalIndex* places;
  Forest forest;

  RV_KERNEL LocalIndex left_before(std::uint32_t stop) const {
    return static_cast<LocalIndex>(forest.size - tour[stop].nodes_left);
  }

  RV_KERNEL void operator()(Index node) const {
    const LocalIndex place = places[node] = left_before(Stretch::leaving(node));
    const LocalIndex parent = given_parents[node];
    forest.parents[place] = parent == host::no_parent ? parent : left_before(Stretch::leaving(parent));
    forest.firsts[place] = left_before(Stretch::entering(node));
  }
};

}  // namespace resolvent::detail::analysis
