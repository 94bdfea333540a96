#pragma once

// The symbolic step of the multifrontal method (Duff and Reid, ACM TOMS 9(3), 1983). A front is a dense
// matrix on some pivots and on their border, the later unknowns that they are coupled to. What is left on the
// border once the pivots are eliminated is the front's contribution to its parent.

#include <numeric>

#include "ordering/column_counts.hpp"

namespace resolvent::detail::host {

struct FrontShape {
  LocalIndex first_pivot = 0;  ///< A step.
  LocalIndex pivots = 0;
  LocalIndex border = 0;
  LocalIndex parent = no_parent;

  Index size() const { return Index{pivots} + border; }
  /// Of L, with its diagonal.
  double entries() const { return pivots * (border + (pivots + 1) / 2.0); }
  /// For one triangle.
  double multiplications() const {
    const double middle = border + pivots / 2.0;
    return pivots * (middle * middle + pivots * (pivots / 12.0)) / 2;
  }
};

/// The fronts in postorder.
struct Supernodes {
  Order order;
  std::vector<FrontShape> fronts;

  /// For one triangle, if no pivot is delayed.
  double entries() const;
  double multiplications() const;
};

/// What fronts cost on some device, in about nanoseconds. Only the ratios matter.
struct FrontCosts {
  double multiplication;
  double stored_entry;
  double front;
  double border_row;
  double border_entry;
  double level = 0;  ///< Of the tree, where the fronts of one level run together.

  /// Of making a front, and of adding its contribution to its parent.
  double passing_on(double border) const {
    return front + border_row * border + border_entry * border * border;
  }
};

/// Merges fronts into their parents where the zeros that it adds cost less than another front. They are in
/// postorder, and stay so. Returns the front that each has become a part of.
std::vector<LocalIndex> amalgamate(std::vector<FrontShape>& fronts, const FrontCosts& costs);

/// Joins columns of the same pattern, and others where the zeros that it adds cost less than another front.
Supernodes find_supernodes(const EliminationTree& tree);

/// Lists of items, one for each front.
template <class Item>
struct ByFront {
  std::vector<Index> offsets;
  std::vector<Item> items;

  std::span<Item> operator[](Index front) {
    return {items.data() + offsets[front], items.data() + offsets[front + 1]};
  }
  std::span<const Item> operator[](Index front) const {
    return {items.data() + offsets[front], items.data() + offsets[front + 1]};
  }
};

/// A counting sort. `produce(emit)` is called twice, and calls `emit(front, item)`.
template <class Item, class Produce>
ByFront<Item> list_by_front(Index fronts, Produce produce) {
  ByFront<Item> lists{std::vector<Index>(fronts + 1), {}};
  produce([&](LocalIndex front, const Item&) { ++lists.offsets[front + 1]; });
  std::partial_sum(lists.offsets.begin(), lists.offsets.end(), lists.offsets.begin());
  lists.items.resize(lists.offsets.back());
  std::vector<Index> ends = lists.offsets;
  produce([&](LocalIndex front, const Item& item) { lists.items[ends[front]++] = item; });
  return lists;
}

/// An entry of the matrix, and its place in the front that it is added to.
struct FrontEntry {
  Index position;
  LocalIndex row;
  LocalIndex column;
};

struct AssemblyTree : Supernodes {
  /// A symmetric matrix gives only the entries that come to lie in the lower triangle.
  AssemblyTree(PatternView matrix, Supernodes supernodes, bool is_symmetric, const FactorWatch& watch = {});

  ByFront<LocalIndex> children;
  ByFront<FrontEntry> entries_of_matrix;
  ByFront<LocalIndex> borders;           ///< Ascending steps.
  ByFront<LocalIndex> places_in_parent;  ///< Of the same.

 private:
  void list_border(LocalIndex front, std::vector<LocalIndex>& last_fronts);
  void place_in_front(LocalIndex front, std::vector<LocalIndex>& places);
};

/// Lists of fronts, in postorder. Each thread has whole subtrees, and all of them then share the top.
struct TreePartition {
  std::vector<std::vector<LocalIndex>> subtrees;
  std::vector<LocalIndex> top;
};

TreePartition partition_tree(const AssemblyTree& tree, int threads);

}  // namespace resolvent::detail::host
