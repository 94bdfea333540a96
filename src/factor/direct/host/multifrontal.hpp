#pragma once

// The numeric step of the multifrontal method, on the host's threads.

#include "backend/cpu/threads.hpp"
#include "factor/direct/assembly_tree.hpp"
#include "factor/direct/host/front.hpp"
#include "factor/direct/scaling.hpp"

namespace resolvent::detail::host {

/// What the fronts of one list need, in scalars, if no pivot is delayed.
struct Footprint {
  Index factors = 0;
  Index indices = 0;
  Index front = 0;
  Index stack = 0;
};

/// The memory in which one list of fronts is eliminated.
template <class S>
struct ListWorkspace {
  Arena<S> stack;  ///< Of contributions.
  Arena<S> front;
  PanelWorkspace<S> panel;
  Footprint need;
  std::vector<LocalIndex> rows;  ///< Of the front.
  std::vector<LocalIndex> columns;
  std::vector<LocalIndex> places;        ///< In the front, of a child's contribution.
  std::vector<LocalIndex> delayed_rows;  ///< Of one contribution after another.
  std::vector<LocalIndex> delayed_columns;
};

/// What a front leaves for its parent. Its first rows and columns are the delayed ones.
template <class S>
struct Contribution {
  const ListWorkspace<S>* owner = nullptr;
  Index start = 0;  ///< On the owner's stack.
  Index first_delayed = 0;
  LocalIndex delayed = 0;
};

/// All that the numeric step needs beside the factors. It grows at its first use.
template <class S>
struct FrontalWorkspace {
  FrontalWorkspace() = default;
  /// Throws OutOfMemoryError if it and the factors would not fit.
  FrontalWorkspace(const AssemblyTree& tree, const TreePartition& partition, Symmetry symmetry);

  std::vector<ListWorkspace<S>> lists;  ///< For each thread's subtrees, and then for the top.
  std::vector<Contribution<S>> contributions;
  std::vector<LocalIndex> steps;
};

/// Replaces the factors, whose symmetry is given, and reuses their memory. A pivot that is not stable in its
/// own front is delayed to the parent's. Throws FactorisationError.
template <class S>
void factor_by_fronts(const AssemblyTree& tree, const TreePartition& partition,
                      const ScaledMatrix<Wide<S>>& matrix, Threads threads, const FactorWatch& watch,
                      FrontalWorkspace<S>& workspace, PanelFactors<S>& factors);

}  // namespace resolvent::detail::host
