#pragma once

// Eliminates vertices of low degree before the dissection, as minimum degree would. That removes the chains,
// trees and small subcircuits of a network, and leaves a mesh alone.

#include <optional>

#include "ordering/dissection/edge_tables.hpp"

namespace resolvent::detail::dissection {

/// One round, which eliminates an independent set. Nothing, if that is too small to be worth a new graph.
/// Blocks.
std::optional<Reduction> eliminate_low_degrees(Backend& backend, const GraphView& graph, int round);

/// A vertex is a candidate if its elimination would add few edges. The lower its rank, the sooner it goes.
struct RankCandidates {
  static constexpr int highest_degree = 8;
  static constexpr int most_fill = 3;
  static constexpr int longest_row_to_search = 64;
  static constexpr std::uint8_t no_candidate = 255;
  GraphView graph;

  std::uint8_t* ranks;

  RV_KERNEL void operator()(LocalIndex vertex) const {
    const int degree = graph.degree(vertex);
    const int fill = degree <= highest_degree ? missing_edges(vertex) : 0;
    const bool is_candidate = degree <= highest_degree && fill <= most_fill;
    ranks[vertex] =
        is_candidate ? static_cast<std::uint8_t>(fill * (highest_degree + 1) + degree) : no_candidate;
  }

  /// Among the vertex's neighbours. Those between two long rows count as missing.
  RV_KERNEL int missing_edges(LocalIndex vertex) const {
    const LocalIndex* own = graph.neighbours + graph.offsets[vertex];
    const int degree = graph.degree(vertex);
    int ends = 0;
    for (int k = 0; k < degree; ++k) {
      if (graph.degree(own[k]) > longest_row_to_search) continue;
      for (Index edge = graph.offsets[own[k]], end = graph.offsets[own[k] + 1]; edge < end; ++edge) {
        const LocalIndex other = graph.neighbours[edge];
        for (int j = 0; j < degree; ++j) {
          if (own[j] == other) ends += graph.degree(other) > longest_row_to_search ? 2 : 1;
        }
      }
    }
    return (degree * (degree - 1) - ends) / 2;
  }
};

/// A candidate goes if it comes before all its neighbours, as in Luby's independent sets.
struct ChooseEliminated {
  GraphView graph;
  const std::uint8_t* ranks;
  std::uint32_t salt;
  bool* goes;

  RV_KERNEL std::uint64_t turn(LocalIndex vertex) const {
    return std::uint64_t{ranks[vertex]} << 32 | scrambled(vertex ^ salt);
  }
  RV_KERNEL void operator()(LocalIndex vertex) const {
    bool is_first = ranks[vertex] != RankCandidates::no_candidate;
    for (Index edge = graph.offsets[vertex]; is_first && edge < graph.offsets[vertex + 1]; ++edge)
      is_first = turn(vertex) < turn(graph.neighbours[edge]);
    goes[vertex] = is_first;
  }
};

struct MeasureFilledRows {
  using Fold = Index;
  GraphView graph;
  const bool* goes;
  Index* counts;

  RV_KERNEL void visit(Item /*item*/, Index edge, Index& insertions) const {
    const LocalIndex other = graph.neighbours[edge];
    insertions += goes[other] ? graph.degree(other) - 1 : 1;
  }
  RV_KERNEL void finish(Item item, Index insertions) const {
    counts[item.vertex] = goes[item.vertex] ? 0 : TwoCounts::of(true, EdgeTablesView::room_for(insertions));
  }
};

struct NumberSurvivors {
  GraphView graph;
  const bool* goes;
  const Index* counts;
  LocalIndex* images;
  Index* table_offsets;
  int* weights;

  RV_KERNEL void operator()(LocalIndex vertex) const {
    const LocalIndex image = TwoCounts::vertices(counts[vertex]);
    images[vertex] = goes[vertex] ? Reduction::comes_first : image;
    if (vertex == 0) table_offsets[0] = 0;
    if (goes[vertex]) return;
    table_offsets[image + 1] = TwoCounts::others(counts[vertex + 1]);
    weights[image] = graph.weight(vertex);
  }
};

/// The neighbours of an eliminated vertex become a clique.
struct FillRows {
  using Fold = Nothing;
  GraphView graph;
  const LocalIndex* images;
  EdgeTablesView tables;

  RV_KERNEL bool reads(Item item) const { return images[item.vertex] >= 0; }
  RV_KERNEL void visit(Item item, Index edge, Nothing& /*fold*/) const {
    const LocalIndex own = images[item.vertex];
    const LocalIndex other = graph.neighbours[edge];
    if (images[other] >= 0) return tables.insert(own, images[other], 1);
    for (Index next = graph.offsets[other]; next < graph.offsets[other + 1]; ++next) {
      if (graph.neighbours[next] != item.vertex) tables.insert(own, images[graph.neighbours[next]], 1);
    }
  }
};

}  // namespace resolvent::detail::dissection
