#pragma once

// Builds a graph from edges that repeat and come in any order, with a hash table for each row.

#include "ordering/dissection/traversal.hpp"

namespace resolvent::detail::dissection {

struct EdgeSlot {
  LocalIndex key;  ///< One more than the neighbour, so that an empty slot is all zeros.
  int weight;
};

struct EdgeTablesView {
  Index* offsets;
  EdgeSlot* slots;
  Index* degrees;

  /// The slots that so many insertions need.
  RV_KERNEL static Index room_for(Index insertions) { return insertions + insertions / 8 + 1; }

  RV_KERNEL void insert(LocalIndex row, LocalIndex neighbour, int weight) const {
    const Index begin = offsets[row];
    const Index end = offsets[row + 1];
    Index slot = begin + static_cast<Index>(std::uint64_t{scrambled(neighbour)} * (end - begin) >> 32);
    for (;; slot = slot + 1 < end ? slot + 1 : begin) {
      const LocalIndex key = atomic_exchange_if(&slots[slot].key, 0, neighbour + 1);
      if (key == 0) atomic_add(degrees + row, 1);
      if (key == 0 || key == neighbour + 1) break;
    }
    atomic_add(&slots[slot].weight, weight);
  }
};

/// The caller sets the tables' offsets, inserts the edges, and then finishes the graph.
class EdgeTables {
 public:
  EdgeTables(Backend& backend, LocalIndex rows, Index slots);

  EdgeTablesView view() const { return {offsets_.data(), slots_.data(), graph_.offsets.data()}; }
  /// The vertices' weights, which start at zero.
  int* weights() const { return graph_.weights.data(); }

  /// Blocks.
  Graph finish() &&;

 private:
  Backend& backend_;
  Graph graph_;
  Buffer<Index> offsets_;
  Buffer<EdgeSlot> slots_;
};

struct EmptyTables {
  using Fold = Nothing;
  const EdgeSlot* slots;
  const Index* offsets;
  int* filled;
  LocalIndex* neighbours;
  int* edge_weights;

  RV_KERNEL void visit(Item item, Index slot, Nothing& /*fold*/) const {
    const EdgeSlot own = slots[slot];
    if (own.key == 0) return;
    const Index edge = offsets[item.vertex] + atomic_add(filled + item.vertex, 1);
    neighbours[edge] = own.key - 1;
    edge_weights[edge] = own.weight;
  }
};

}  // namespace resolvent::detail::dissection
