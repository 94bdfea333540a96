#pragma once

// The symbolic step of the multifrontal method, on an accelerator.

#include "core/buffer.hpp"
#include "factor/direct/assembly_tree.hpp"
#include "sparse/csr.hpp"

namespace resolvent::detail {

/// The fronts' shapes, which are enough to forecast memory and work, and the order that they go with.
struct DeviceSupernodes {
  std::vector<host::FrontShape> fronts;  ///< Their steps ascend, and a parent follows its children.
  Buffer<LocalIndex> order;              ///< The unknown of each step.
  Buffer<LocalIndex> steps;              ///< The step of each unknown.
};

/// The graph is symmetric, and each row ascends and has its diagonal. The order is in device memory, and is
/// rearranged only in ways that keep its fill. Within a front, the unknowns that are flagged come last; the
/// flags may be null. Partners that are coupled, and adjacent in the order, stay adjacent. If they are named,
/// they also share a front. Blocks.
DeviceSupernodes find_supernodes(Backend& backend, const Pattern& graph, const LocalIndex* order,
                                 const bool* comes_last, const LocalIndex* partners = nullptr);

struct DeviceTree : DeviceSupernodes {
  /// Blocks.
  DeviceTree(Backend& backend, const Pattern& graph, DeviceSupernodes supernodes);

  /// Front after front, each with as many as its shape says.
  Buffer<LocalIndex> borders;           ///< Ascending steps.
  Buffer<LocalIndex> places_in_parent;  ///< Of the same, among the parent's pivots and then its border.
};

}  // namespace resolvent::detail
