#pragma once

// Improves sweep cuts by a flow across a band around each (Lang and Rao, IPCO 2004; Sanders and Schulz, SEA
// 2016). The bands of all tasks make one graph.

#include "ordering/device/flow.hpp"

namespace resolvent::detail::dissection {

/// Sets new levels, `heights`, among whose sweep cuts is nearly the least cut of each band. Blocks.
void flow_across_bands(Backend& backend, const GraphView& graph, const PartsView& parts, int trials,
                       const Level* levels, const SweepCut* cuts, int effort, Level* heights);

struct Bands {
  GraphView graph;
  PartsView parts;
  const Level* levels;
  const SweepCut* cuts;
  Index* counts;  ///< TwoCounts, of the items in the bands and of their edges.

  RV_KERNEL Terminal terminal(Item item, LocalIndex vertex) const {
    const SweepCut& cut = cuts[parts.task(item)];
    const int level = levels[item.first + vertex];
    if (level < cut.band_begin) return Terminal::sink;
    return level < cut.band_end ? Terminal::none : Terminal::source;
  }
  /// Once the counts are summed.
  RV_KERNEL bool holds(Index index) const { return counts[index + 1] != counts[index]; }
};

/// A terminal is in the band only if it borders on something else.
struct MeasureBands : Bands {
  using Fold = int;

  RV_KERNEL bool reads(Item item) const { return terminal(item, item.vertex) != Terminal::none; }
  RV_KERNEL void visit(Item item, Index edge, int& unlike) const {
    unlike += terminal(item, graph.neighbours[edge]) != terminal(item, item.vertex) ? 1 : 0;
  }
  RV_KERNEL void finish(Item item, int unlike) const {
    counts[item.index()] = !reads(item) || unlike > 0 ? TwoCounts::of(true, graph.degree(item.vertex)) : 0;
  }
};

struct CopyBands : Bands {
  using Fold = int;
  LocalIndex size;
  Index* offsets;
  LocalIndex* neighbours;
  int* weights;
  Terminal* terminals;

  RV_KERNEL bool reads(Item item) const { return holds(item.index()); }
  RV_KERNEL void visit(Item item, Index edge, int& /*fold*/) const {
    const Index other = item.first + graph.neighbours[edge];
    neighbours[TwoCounts::others(counts[item.index()]) + edge - graph.offsets[item.vertex]] =
        holds(other) ? TwoCounts::vertices(counts[other]) : size;
  }
  RV_KERNEL void finish(Item item, int /*fold*/) const {
    if (item.index() == 0) offsets[0] = 0;
    if (!reads(item)) return;
    const LocalIndex own = TwoCounts::vertices(counts[item.index()]);
    offsets[own + 1] = TwoCounts::others(counts[item.index() + 1]);
    weights[own] = graph.weight(item.vertex);
    terminals[own] = terminal(item, item.vertex);
  }
};

struct CopyHeights : Bands {
  const Outlet* outlets;
  Level* heights;

  RV_KERNEL void operator()(Item item) const {
    const int outside = terminal(item, item.vertex) == Terminal::source ? top_level : 0;
    heights[item.index()] = static_cast<Level>(
        holds(item.index()) ? outlets[TwoCounts::vertices(counts[item.index()])].height() : outside);
  }
};

}  // namespace resolvent::detail::dissection
