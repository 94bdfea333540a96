#pragma once

// Bisects the coarsest parts, with a warp for each attempt. One side grows breadth first, and the cut is then
// refined by Fiduccia and Mattheyses' method.

#include <climits>

#include "ordering/dissection/separator/coarsening.hpp"
#include "ordering/dissection/separator/cut_cost.hpp"

namespace resolvent::detail::dissection {

/// A bit for each vertex of a coarsest part.
using VertexSet = std::uint64_t;
static_assert(coarsest_size <= sizeof(VertexSet) * CHAR_BIT);

RV_KERNEL bool contains(VertexSet set, int vertex) { return (set >> vertex & 1U) != 0; }

struct Bisection {
  VertexSet side = 0;
  CutCost cost = no_cut;
};

/// One attempt on one part, whose vertices it numbers from 0.
template <class Warp>
class Bisector {
 public:
  /// `scratch` has room for coarsest_size numbers.
  RV_KERNEL Bisector(const GraphView& graph, LocalIndex first, int size, int* scratch)
      : graph_(graph), first_(first), size_(size), keys_(scratch) {
    whole_ = sum_over_vertices([&](int vertex) { return weight(vertex); });
  }

  struct Growth {
    VertexSet half;
    int last;
  };

  /// Takes the vertices breadth first. The last is far from the seed.
  RV_KERNEL Growth grow(int seed) const {
    constexpr int unreached = -coarsest_size - 1;
    for_each_vertex([&](int vertex) { keys_[vertex] = vertex == seed ? 0 : unreached; });
    Growth growth{0, seed};
    VertexSet taken = 0;
    Index grown = 0;
    for (int step = 1; step <= size_; ++step) {
      growth.last = highest([&](int vertex) { return !contains(taken, vertex); });
      taken |= VertexSet{1} << growth.last;
      if (step == 1 || 2 * grown + weight(growth.last) < whole_) growth.half = taken;
      grown += weight(growth.last);
      for_each_edge(growth.last, [&](int other, int /*weight*/) {
        if (keys_[other] == unreached) keys_[other] = -step;
      });
    }
    return growth;
  }

  /// Each pass goes on through some losses, and returns to the best that it has seen.
  RV_KERNEL Bisection refine(VertexSet side) const {
    constexpr int most_passes = 4;
    constexpr int patience = 12;
    constexpr Index heaviest_side_percent = 60;
    Bisection best{side, no_cut};
    for (int pass = 0; pass < most_passes; ++pass) {
      const VertexSet start = side = best.side;
      Index cut = set_gains(side);
      Index inside =
          sum_over_vertices([&](int vertex) { return contains(side, vertex) ? weight(vertex) : 0; });
      best.cost = cut_cost(cut, inside, whole_ - inside, whole_);
      VertexSet moved = 0;
      for (int losses = 0; losses < patience; ++losses) {
        const int next = highest([&](int vertex) {
          const Index target = contains(side, vertex) ? whole_ - inside : inside;
          return !contains(moved, vertex) &&
                 (2 * target < whole_ || 100 * (target + weight(vertex)) <= heaviest_side_percent * whole_);
        });
        if (next == no_vertex) break;
        cut -= keys_[next];
        inside += contains(side, next) ? -weight(next) : weight(next);
        side ^= VertexSet{1} << next;
        moved |= VertexSet{1} << next;
        for_each_edge(next, [&](int other, int edge) {
          keys_[other] += contains(side, other) == contains(side, next) ? -2 * edge : 2 * edge;
        });
        if (const CutCost cost = cut_cost(cut, inside, whole_ - inside, whole_); cost < best.cost) {
          best = {side, cost};
          losses = -1;
        }
      }
      if (best.side == start) break;
    }
    return best;
  }

 private:
  RV_KERNEL int weight(int vertex) const { return graph_.weights[first_ + vertex]; }

  template <class F>
  RV_KERNEL void for_each_vertex(F f) const {
    Warp::sync();
    Warp::each([&](int lane) {
      for (int vertex = lane; vertex < size_; vertex += warp_size) f(vertex);
    });
    Warp::sync();
  }

  template <class F>
  RV_KERNEL int sum_over_vertices(F f) const {
    return Warp::sum([&](int lane) {
      int sum = 0;
      for (int vertex = lane; vertex < size_; vertex += warp_size) sum += f(vertex);
      return sum;
    });
  }

  template <class F>
  RV_KERNEL void for_each_edge(int vertex, F f) const {
    const Index begin = graph_.offsets[first_ + vertex];
    const Index end = graph_.offsets[first_ + vertex + 1];
    Warp::sync();
    Warp::each([&](int lane) {
      for (Index edge = begin + lane; edge < end; edge += warp_size)
        f(graph_.neighbours[edge] - first_, graph_.edge_weights[edge]);
    });
    Warp::sync();
  }

  /// The eligible vertex with the highest key, or no_vertex.
  template <class Eligible>
  RV_KERNEL int highest(Eligible is_eligible) const {
    constexpr int bound = INT_MAX / coarsest_size - 1;
    const int best = Warp::max([&](int lane) {
      int own = INT_MIN;
      for (int vertex = lane; vertex < size_; vertex += warp_size) {
        const int key = std::max(-bound, std::min(+bound, keys_[vertex]));
        if (is_eligible(vertex)) own = std::max(own, key * coarsest_size + vertex);
      }
      return own;
    });
    return best == INT_MIN ? no_vertex : best & (coarsest_size - 1);
  }

  /// Sets each key to what the vertex's move would take off the cut, and returns the cut.
  RV_KERNEL int set_gains(VertexSet side) const {
    Warp::sync();
    const int cut = sum_over_vertices([&](int vertex) {
      int across = 0;
      int all = 0;
      for (Index edge = graph_.offsets[first_ + vertex]; edge < graph_.offsets[first_ + vertex + 1]; ++edge) {
        all += graph_.edge_weights[edge];
        if (contains(side, graph_.neighbours[edge] - first_) != contains(side, vertex))
          across += graph_.edge_weights[edge];
      }
      keys_[vertex] = across - (all - across);
      return contains(side, vertex) ? across : 0;
    });
    Warp::sync();
    return cut;
  }

  const GraphView& graph_;
  LocalIndex first_;
  int size_;
  int* keys_;

  Index whole_ = 0;
};

/// The results are listed by trial, then by part, then by attempt. Every other one starts from the periphery.
struct BisectParts {
  static constexpr int occupancy = 4;
  GraphView graph;
  PartsView parts;
  int attempts;
  std::uint32_t salt;

  Bisection* bisections;

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, Index i) const {
    const auto part = static_cast<LocalIndex>(i / attempts % parts.count);

    auto scratch = warp.template scratch<int, coarsest_size>();
    const Bisector<Warp> bisector(graph, parts.starts[part], parts.size(part), &scratch[0]);
    auto growth = bisector.grow(static_cast<int>(scrambled(salt + i) % parts.size(part)));
    if (i % 2 == 0) growth = bisector.grow(growth.last);
    const Bisection result = bisector.refine(growth.half);
    warp.each([&](int lane) {
      if (lane == 0) bisections[i] = result;
    });
  }
};

}  // namespace resolvent::detail::dissection
