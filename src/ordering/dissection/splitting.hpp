#pragma once

// George's nested dissection, a level at a time. Each part owns a stretch of the order. Its separator takes
// the end of that stretch, and the components that are left share out the rest.

#include <optional>

#include "operator/factor_watch.hpp"
#include "ordering/dissection/leaves.hpp"

namespace resolvent::detail::dissection {

/// The step at which each vertex is eliminated, or nothing if large separators call for an accelerator's
/// minimum degree. The graph has no loops. Blocks.
std::optional<Buffer<LocalIndex>> dissect(Backend& backend, const GraphView& graph, const FactorWatch& watch);

/// A vertex of a part that is still to be split.
struct Seat {
  LocalIndex vertex;  ///< In the whole graph.
  LocalIndex step;    ///< These ascend one by one through a part.
};

struct SeatInOnePart {
  LocalIndex size;
  Seat* seats;
  LocalIndex* starts;
  LocalIndex* part_of_vertex;

  RV_KERNEL void operator()(LocalIndex vertex) const {
    seats[vertex] = {vertex, vertex};
    part_of_vertex[vertex] = 0;
    if (vertex > 0) return;
    starts[0] = 0;
    starts[1] = size;
  }
};

struct CountFlags {
  using Sum = Index;
  const bool* flags;

  RV_KERNEL void operator()(Index i, Sum& count) const { count += flags[i] ? 1 : 0; }
};

/// The keys keep each vertex within its part's range, with the separator last.
struct KeyByComponent {
  PartsView parts;
  const LocalIndex* roots;
  Index* keys;
  Index* vertices;
  int* sizes;

  RV_KERNEL void operator()(LocalIndex vertex) const {
    const LocalIndex root = roots[vertex];
    keys[vertex] =
        root != no_vertex ? 2 * Index{root} : 2 * Index{parts.starts[parts.of_vertex[vertex] + 1]} - 1;
    vertices[vertex] = vertex;
    if (root != no_vertex) atomic_tally(sizes + root, 1);
  }
};

/// What the kernels after the sort share.
struct SortedComponents {
  const Index* vertices;
  const LocalIndex* roots;
  const int* sizes;
  const Seat* seats;
  Index* counts;  ///< TwoCounts, of the vertices and the components that are too large for leaves.
};

/// Gives each vertex a step, which is final in a separator, and lists the leaves in any order.
struct Reseat : SortedComponents {
  LocalIndex* order;
  LocalIndex* steps;
  Leaf* leaves;
  int* leaf_count;

  RV_KERNEL void operator()(LocalIndex place) const {
    const Index vertex = vertices[place];
    const LocalIndex step = seats[place].step;
    order[step] = seats[vertex].vertex;
    steps[seats[vertex].vertex] = step;
    const LocalIndex root = roots[vertex];
    const int size = root != no_vertex ? sizes[root] : 0;
    counts[place] = size > largest_leaf ? TwoCounts::of(true, root == vertex ? 1 : 0) : 0;
    if (root == vertex && size > 1 && size <= largest_leaf) leaves[atomic_add(leaf_count, 1)] = {step, size};
  }
};

struct KeepLargeComponents : SortedComponents {
  LocalIndex* images;
  Seat* kept_seats;
  LocalIndex* starts;
  LocalIndex* part_of_vertex;

  RV_KERNEL void operator()(LocalIndex place) const {
    const Index vertex = vertices[place];
    const bool is_kept = counts[place + 1] != counts[place];
    const LocalIndex image = TwoCounts::vertices(counts[place]);
    images[vertex] = is_kept ? image : no_vertex;
    if (place == 0) starts[0] = 0;
    if (!is_kept) return;
    const auto part = static_cast<LocalIndex>(TwoCounts::others(counts[place + 1]) - 1);
    kept_seats[image] = {seats[vertex].vertex, seats[place].step};
    part_of_vertex[image] = part;
    if (roots[vertex] == vertex) starts[part + 1] = image + sizes[vertex];
  }
};

}  // namespace resolvent::detail::dissection
