#pragma once

// A least vertex cut, by synchronous push-relabel (Goldberg and Tarjan, J. ACM 35(4), 1988).
//
// A vertex is an inlet and an outlet, joined by an arc whose capacity is its weight. An edge leads from each
// end's outlet to the other's inlet, with no limit. So inlets and outlets take turns, each reads only what
// the others wrote, and the flow is the same in every run. Every node finds its height anew in every round,
// which takes the place of global relabelling.
//
// The flow need not be finished. Heights keep rising behind a saturated cut, so a sweep over them finds it.

#include "ordering/dissection/separator/sweep.hpp"

namespace resolvent::detail::dissection {

/// The source feeds a vertex's inlet, and the sink drains its outlet, so either kind may be in the cut.
enum class Terminal : std::uint8_t { none, source, sink };

/// An outlet's height, and what it has just pushed, which the inlet at the other end then records.
struct alignas(8) Outlet {
  static constexpr int largest_push = (1 << 23) - 1;
  LocalIndex target;
  std::uint32_t push_and_height;

  RV_KERNEL int push() const { return static_cast<int>(push_and_height / level_count); }
  RV_KERNEL int height() const { return static_cast<int>(push_and_height % level_count); }
};

/// The outlets after so many rounds. A neighbour numbered `graph.size` stands for any that was left out.
Buffer<Outlet> push_and_relabel(Backend& backend, const GraphView& graph, const Terminal* terminals,
                                int rounds, const FactorWatch& watch);

struct Preflow {
  GraphView graph;
  const Terminal* terminals;
  Outlet* outlets;
  Level* inlet_heights;
  int* inlet_excess;
  int* outlet_excess;
  int* through;
  int* inflows;  ///< For each edge, from the neighbour's outlet.
};

/// The Fold that finds the lowest neighbour. Ties are broken at random, and anew in each round.
struct LowestNeighbour {
  static constexpr int place_bits = 24;
  static constexpr int height_shift = place_bits + 32;
  std::uint64_t key = ~std::uint64_t{0};

  RV_KERNEL void offer(int height, LocalIndex neighbour, std::uint32_t salt, Index place) {
    const std::uint32_t draw = (neighbour ^ salt) * 0x9E3779B1U;
    *this += {static_cast<std::uint64_t>(height) << height_shift | std::uint64_t{draw} << place_bits |
              static_cast<std::uint64_t>(place)};
  }
  RV_KERNEL void operator+=(LowestNeighbour other) { key = other.key < key ? other.key : key; }
  RV_KERNEL int height() const { return static_cast<int>(key >> height_shift); }
  RV_KERNEL Index place() const { return static_cast<Index>(key & ((1U << place_bits) - 1)); }
};

/// Heights start at the top, and come down as a breadth-first search from the sink reaches them.
struct StartPreflow : Preflow {
  RV_KERNEL void operator()(LocalIndex vertex) const {
    const Terminal terminal = vertex < graph.size ? terminals[vertex] : Terminal::none;
    outlets[vertex] = {no_vertex, terminal == Terminal::sink ? 0U : top_level};
    inlet_heights[vertex] = terminal == Terminal::sink ? 0 : top_level;
    inlet_excess[vertex] = 0;
    outlet_excess[vertex] = through[vertex] = terminal == Terminal::source ? graph.weight(vertex) : 0;
  }
};

struct PushFromOutlets : Preflow {
  using Fold = LowestNeighbour;
  std::uint32_t salt;

  RV_KERNEL bool reads(Item item) const { return terminals[item.vertex] != Terminal::sink; }
  RV_KERNEL void visit(Item item, Index edge, Fold& lowest) const {
    const LocalIndex other = graph.neighbours[edge];
    lowest.offer(inlet_heights[other], other, salt * (item.vertex + 1U), edge - graph.offsets[item.vertex]);
  }
  RV_KERNEL void finish(Item item, Fold lowest) const {
    if (!reads(item)) return;
    const LocalIndex vertex = item.vertex;
    int excess = outlet_excess[vertex];
    int back = through[vertex] > 0 ? inlet_heights[vertex] : top_level;
    if (excess > 0 && back < lowest.height()) {
      const int push = std::min(excess, through[vertex]);
      atomic_add(inlet_excess + vertex, push);
      outlet_excess[vertex] = excess -= push;
      if ((through[vertex] -= push) == 0) back = top_level;
    }
    const int height = std::min(std::min(back, lowest.height()) + 1, +top_level);
    Outlet outlet{no_vertex, static_cast<std::uint32_t>(height)};
    if (excess > 0 && lowest.height() < top_level) {
      const int push = std::min(excess, +Outlet::largest_push);
      outlet.target = graph.neighbours[graph.offsets[vertex] + lowest.place()];
      outlet.push_and_height += push * level_count;
      atomic_add(inlet_excess + outlet.target, push);
      outlet_excess[vertex] = excess - push;
    }
    outlets[vertex] = outlet;
  }
};

struct PushFromInlets : Preflow {
  using Fold = LowestNeighbour;
  std::uint32_t salt;

  RV_KERNEL bool reads(Item item) const {
    return terminals[item.vertex] != Terminal::source && through[item.vertex] + inlet_excess[item.vertex] > 0;
  }
  RV_KERNEL void visit(Item item, Index edge, Fold& lowest) const {
    const LocalIndex other = graph.neighbours[edge];
    const Outlet outlet = outlets[other];
    int inflow = inflows[edge];
    if (outlet.target == item.vertex) inflows[edge] = inflow += outlet.push();
    if (inflow > 0) lowest.offer(outlet.height(), other, salt, edge - graph.offsets[item.vertex]);
  }
  RV_KERNEL void finish(Item item, Fold lowest) const {
    const LocalIndex vertex = item.vertex;
    if (terminals[vertex] == Terminal::source) return;
    int excess = inlet_excess[vertex];
    const int room = graph.weight(vertex) - through[vertex];
    int ahead = room > 0 ? outlets[vertex].height() : top_level;
    if (excess > 0 && ahead <= lowest.height() && ahead < top_level) {
      const int push = std::min(excess, room);
      atomic_add(outlet_excess + vertex, push);
      through[vertex] += push;
      inlet_excess[vertex] = excess -= push;
      if (push == room) ahead = top_level;
    }
    if (excess > 0 && lowest.height() < top_level) {
      const Index edge = graph.offsets[vertex] + lowest.place();
      const int push = std::min(excess, inflows[edge]);
      atomic_add(outlet_excess + graph.neighbours[edge], push);
      inflows[edge] -= push;
      inlet_excess[vertex] = excess - push;
    }
    inlet_heights[vertex] = static_cast<Level>(std::min(ahead, lowest.height()));
  }
};

}  // namespace resolvent::detail::dissection
