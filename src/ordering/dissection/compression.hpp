#pragma once

// Merges vertices that have the same closed neighbourhood, such as the unknowns of a node (Ashcraft, SIAM J.
// Sci. Comput. 16(6), 1995), and sets dense rows aside.

#include <optional>

#include "ordering/dissection/traversal.hpp"

namespace resolvent::detail::dissection {

/// The graph may have loops, and the result has none. Blocks.
Reduction merge_twins(Backend& backend, const GraphView& graph);

/// Nothing, if no row is dense. Blocks.
std::optional<Reduction> without_dense_rows(Backend& backend, const GraphView& graph);

/// Neighbourhoods are compared by these sums alone, since a false match could cost only fill.
struct HashNeighbourhoods {
  using Fold = std::uint64_t;
  GraphView graph;
  std::uint64_t* hashes;

  RV_KERNEL static std::uint64_t hash(LocalIndex vertex) {
    return std::uint64_t{scrambled(~vertex)} << 32 | scrambled(vertex + 1U);
  }
  RV_KERNEL void visit(Item item, Index edge, std::uint64_t& sum) const {
    const LocalIndex other = graph.neighbours[edge];
    sum += other != item.vertex ? hash(other) : 0;
  }
  RV_KERNEL void finish(Item item, std::uint64_t sum) const { hashes[item.vertex] = sum + hash(item.vertex); }
};

/// The first of a set of twins stands for them all.
struct FindFirstTwins {
  using Fold = Greatest<LocalIndex>;
  GraphView graph;
  const std::uint64_t* hashes;
  LocalIndex* firsts;
  Index* is_first;

  RV_KERNEL void visit(Item item, Index edge, Fold& distance) const {
    const LocalIndex other = graph.neighbours[edge];
    if (other < item.vertex && hashes[other] == hashes[item.vertex]) distance += {item.vertex - other};
  }
  RV_KERNEL void finish(Item item, Fold distance) const {
    firsts[item.vertex] = item.vertex - distance.value;
    is_first[item.vertex] = distance.value == 0 ? 1 : 0;
  }
};

/// From the scan of the flags of the vertices that stay.
struct NumberKept {
  const Index* kept_before;
  LocalIndex* images;

  RV_KERNEL void operator()(LocalIndex vertex) const {
    const bool is_kept = kept_before[vertex + 1] > kept_before[vertex];
    images[vertex] = is_kept ? static_cast<LocalIndex>(kept_before[vertex]) : Reduction::comes_last;
  }
};

struct JoinTwins {
  GraphView graph;
  const LocalIndex* firsts;
  LocalIndex* images;
  int* weights;

  RV_KERNEL void operator()(LocalIndex vertex) const {
    LocalIndex first = vertex;
    while (firsts[first] != first) first = firsts[first];
    if (first == vertex) return;
    images[vertex] = images[first];
    atomic_add(weights + images[first], graph.weight(vertex));
  }
};

/// Counts the degrees in [2ᵏ, 2ᵏ⁺¹), for each k from that of `least` on.
struct CountHighDegrees {
  static constexpr int classes = 31;
  GraphView graph;
  int least;
  int* counts;

  RV_KERNEL void operator()(LocalIndex vertex) const {
    const int degree = graph.degree(vertex);
    if (degree < least) return;
    int bits = 0;
    while (degree >> bits > 1) ++bits;
    atomic_tally(counts + bits, 1);
  }
};

struct FlagSparseRows {
  GraphView graph;
  int dense_degree;
  Index* is_sparse;

  RV_KERNEL void operator()(LocalIndex vertex) const {
    is_sparse[vertex] = graph.degree(vertex) < dense_degree ? 1 : 0;
  }
};

}  // namespace resolvent::detail::dissection
