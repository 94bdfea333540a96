#pragma once

// Graphs in device memory.

#include <cstdint>

#include "backend/portable.hpp"
#include "core/buffer.hpp"
#include "core/disjoint_sets.hpp"

namespace resolvent::detail::dissection {

inline constexpr LocalIndex no_vertex = -1;

/// An undirected graph. The order of a row's neighbours may vary from run to run, so ties between them are
/// broken by their numbers, and never by their places.
struct GraphView {
  LocalIndex size = 0;
  Index edges = 0;  ///< Each counts at both its ends.
  const Index* offsets = nullptr;
  const LocalIndex* neighbours = nullptr;
  const int* weights = nullptr;       ///< The unknowns that each vertex stands for. Null if all are 1.
  const int* edge_weights = nullptr;  ///< Null if all are 1.

  RV_KERNEL int degree(LocalIndex vertex) const {
    return static_cast<int>(offsets[vertex + 1] - offsets[vertex]);
  }
  RV_KERNEL int weight(LocalIndex vertex) const { return weights != nullptr ? weights[vertex] : 1; }
  RV_KERNEL int edge_weight(Index edge) const { return edge_weights != nullptr ? edge_weights[edge] : 1; }
};

struct Graph {
  Graph() = default;
  /// With room for the offsets and the vertices' weights.
  Graph(Backend& backend, LocalIndex size) : offsets(backend, Index{size} + 1), weights(backend, size) {}

  LocalIndex size() const { return static_cast<LocalIndex>(weights.size()); }
  GraphView view() const {
    return {size(),         neighbours.size(),  offsets.data(), neighbours.data(),
            weights.data(), edge_weights.data()};
  }

  Buffer<Index> offsets;
  Buffer<LocalIndex> neighbours;
  Buffer<int> weights;
  Buffer<int> edge_weights;
};

/// A vertex in one trial. An array of items holds all of the first trial's, then the second's, and so on.
struct Item {
  LocalIndex vertex;
  int trial;
  Index first;  ///< The place of the trial's vertex 0.

  RV_KERNEL Index index() const { return first + vertex; }
};

/// The connected components of a graph, each of which is a range of vertices.
struct PartsView {
  LocalIndex count = 0;
  const LocalIndex* starts = nullptr;
  const LocalIndex* of_vertex = nullptr;

  RV_KERNEL LocalIndex size(LocalIndex part) const { return starts[part + 1] - starts[part]; }
  /// A task is a part in one trial. They are numbered as items are.
  RV_KERNEL Index task(Item item) const { return Index{item.trial} * count + of_vertex[item.vertex]; }
};

struct Parts {
  Parts() = default;
  Parts(Backend& backend, LocalIndex count, LocalIndex vertices)
      : starts(backend, Index{count} + 1), of_vertex(backend, vertices) {}

  PartsView view() const {
    return {static_cast<LocalIndex>(starts.size() - 1), starts.data(), of_vertex.data()};
  }

  Buffer<LocalIndex> starts;
  Buffer<LocalIndex> of_vertex;
};

/// A smaller graph, and the vertex of it that stands for each vertex of the larger.
struct Reduction {
  /// The images of vertices that are left out, and ordered before or after all the others.
  static constexpr LocalIndex comes_first = -1;
  static constexpr LocalIndex comes_last = -2;

  Graph graph;
  Buffer<LocalIndex> images;
};

/// Two counts in one word, so that one scan sums both: of vertices, and of up to 2³³ other things.
struct TwoCounts {
  static constexpr int shift = 33;

  RV_KERNEL static Index of(bool is_counted, Index others) { return (Index{is_counted} << shift) + others; }
  RV_KERNEL static LocalIndex vertices(Index both) {
    return static_cast<LocalIndex>(static_cast<std::uint64_t>(both) >> shift);
  }
  RV_KERNEL static Index others(Index both) { return both & ((Index{1} << shift) - 1); }
};

template <class V>
Buffer<V> zeros(Backend& backend, Index size) {
  Buffer<V> buffer(backend, size);
  buffer.zero();
  return buffer;
}

}  // namespace resolvent::detail::dissection
