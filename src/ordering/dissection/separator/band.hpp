#pragma once

// Improves sweep cuts by a flow across a band around each (Lang and Rao, IPCO 2004; Sanders and Schulz, ESA
// 2011). The bands of all the parts make one graph.

#include "ordering/dissection/separator/flow.hpp"

namespace resolvent::detail::dissection {

/// New levels, among whose sweep cuts is nearly the least cut of each band. Blocks.
Buffer<Level> flow_across_bands(Backend& backend, const GraphView& graph, const PartsView& parts,
                                const Level* levels, const SweepCut* cuts, int rounds,
                                const FactorWatch& watch);

struct FindTerminals {
  PartsView parts;
  const Level* levels;
  const SweepCut* cuts;
  Terminal* terminals;

  RV_KERNEL void operator()(LocalIndex vertex) const {
    const SweepCut& cut = cuts[parts.of_vertex[vertex]];
    const Terminal otherwise = levels[vertex] < cut.band_end ? Terminal::none : Terminal::source;
    terminals[vertex] = levels[vertex] < cut.band_begin ? Terminal::sink : otherwise;
  }
};

struct Bands {
  GraphView graph;
  const Terminal* terminals;
  Index* counts;  ///< TwoCounts, of the vertices in the bands and of their edges.

  /// These two are for after the counts are summed.
  RV_KERNEL bool holds(LocalIndex vertex) const { return counts[vertex + 1] != counts[vertex]; }
  RV_KERNEL LocalIndex image(LocalIndex vertex) const { return TwoCounts::vertices(counts[vertex]); }
};

/// A terminal is in the band only if it borders on something else.
struct MeasureBands : Bands {
  using Fold = int;

  RV_KERNEL bool reads(Item item) const { return terminals[item.vertex] != Terminal::none; }
  RV_KERNEL void visit(Item item, Index edge, int& unlike) const {
    unlike += terminals[graph.neighbours[edge]] != terminals[item.vertex] ? 1 : 0;
  }
  RV_KERNEL void finish(Item item, int unlike) const {
    counts[item.vertex] = !reads(item) || unlike > 0 ? TwoCounts::of(true, graph.degree(item.vertex)) : 0;
  }
};

struct CopyBands : Bands {
  using Fold = Nothing;
  LocalIndex size;
  Index* offsets;
  LocalIndex* neighbours;
  int* weights;
  Terminal* band_terminals;

  RV_KERNEL bool reads(Item item) const { return holds(item.vertex); }
  RV_KERNEL void visit(Item item, Index edge, Nothing& /*fold*/) const {
    const LocalIndex other = graph.neighbours[edge];
    neighbours[TwoCounts::others(counts[item.vertex]) + edge - graph.offsets[item.vertex]] =
        holds(other) ? image(other) : size;
  }
  RV_KERNEL void finish(Item item, Nothing /*fold*/) const {
    if (item.vertex == 0) offsets[0] = 0;
    if (!holds(item.vertex)) return;
    const LocalIndex own = image(item.vertex);
    offsets[own + 1] = TwoCounts::others(counts[item.vertex + 1]);
    weights[own] = graph.weight(item.vertex);
    band_terminals[own] = terminals[item.vertex];
  }
};

struct CopyHeights : Bands {
  const Outlet* outlets;
  Level* heights;

  RV_KERNEL void operator()(LocalIndex vertex) const {
    const int outside = terminals[vertex] == Terminal::source ? top_level : 0;
    heights[vertex] = static_cast<Level>(holds(vertex) ? outlets[image(vertex)].height() : outside);
  }
};

}  // namespace resolvent::detail::dissection
