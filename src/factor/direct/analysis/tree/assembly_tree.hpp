#pragma once

// The symbolic step of the multifrontal method. Its arrays are in device memory.

#include "core/buffer.hpp"
#include "factor/direct/front_shapes.hpp"
#include "sparse/csr.hpp"

namespace resolvent::detail {

/// A forest with a node for each column of L, in postorder.
struct ColumnTree {
  ColumnTree() = default;
  ColumnTree(Backend& backend, const host::EliminationTree& tree);

  Buffer<Index> unknowns;
  Buffer<LocalIndex> parents;
  Buffer<LocalIndex> firsts;   ///< Of each subtree.
  Buffer<LocalIndex> borders;  ///< The entries below each diagonal.
};

/// The graph is symmetric, and each row ascends and has its diagonal. The order is rearranged only in ways
/// that keep its fill. Partners that are coupled, and adjacent in the order, stay adjacent. Blocks.
ColumnTree column_tree(Backend& backend, const Pattern& graph, const LocalIndex* order,
                       const FactorWatch& watch = {});

/// The fronts' shapes, which are enough to forecast memory and work, and the order that they go with.
struct Supernodes {
  std::vector<host::FrontShape> fronts;  ///< Their steps ascend, and a parent follows its children.
  Buffer<LocalIndex> order;              ///< The unknown of each step.
  Buffer<LocalIndex> steps;              ///< The step of each unknown.
};

/// Joins columns of the same pattern, and others where the zeros that it adds cost less than another front.
/// Within a front, the unknowns that are flagged come last. Adjacent partners share a front. The flags and
/// the partners may be null. Blocks.
Supernodes find_supernodes(Backend& backend, ColumnTree tree, const bool* comes_last,
                           const LocalIndex* partners);

struct AssemblyTree : Supernodes {
  /// Blocks.
  AssemblyTree(Backend& backend, const Pattern& graph, Supernodes supernodes, const FactorWatch& watch = {});

  /// A front's part of `borders` or of `places_in_parent`.
  std::span<LocalIndex> of_front(const Buffer<LocalIndex>& all, LocalIndex front) const {
    return {all.data() + border_offsets[front], all.data() + border_offsets[front + 1]};
  }

  std::vector<Index> border_offsets;    ///< Of each front, in the next two.
  Buffer<LocalIndex> borders;           ///< Ascending steps.
  Buffer<LocalIndex> places_in_parent;  ///< Of the same, among the parent's pivots and then its border.
};

}  // namespace resolvent::detail
