#pragma once

// The fronts of the multifrontal method (Duff and Reid, ACM TOMS 9(3), 1983). A front is a dense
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

inline constexpr FrontCosts costs_on_a_core{
    .multiplication = 0.06, .stored_entry = 3, .front = 300, .border_row = 8, .border_entry = 0.75};

/// Merges fronts into their parents where the zeros that it adds cost less than another front. They are in
/// postorder, and stay so. Returns the front that each has become a part of.
std::vector<LocalIndex> amalgamate(std::vector<FrontShape>& fronts, const FrontCosts& costs);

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

ByFront<LocalIndex> children_of(const std::vector<FrontShape>& fronts);

}  // namespace resolvent::detail::host
