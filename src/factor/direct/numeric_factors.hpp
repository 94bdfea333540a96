#pragma once

// The step of a complete factorisation that is tuned for each device: the order in which it takes the fronts,
// the dense work within one, and so the layout of the factors that the sweeps read.

#include "factor/direct/analysis/scaling/scaling.hpp"
#include "factor/direct/analysis/tree/assembly_tree.hpp"
#include "factor/direct/diagonal_blocks.hpp"
#include "factor/direct/pivot_tests.hpp"
#include "factor/direct/substitution.hpp"
#include "resolvent/factor_summary.hpp"

namespace resolvent::detail {

/// Delayed pivots have added an eighth to the factors of a matrix that lacks a matching.
struct FactorsHaveSwollen : std::exception {};

/// The factors P R A C Q = L D Uᵀ of matrices that share a graph.
template <class S>
class NumericFactors {
 public:
  virtual ~NumericFactors() = default;

  /// A pivot that is not stable in its own front is delayed to the parent's. All the pivots of a definite
  /// matrix must have the given sign. Throws FactorisationError, EntriesHaveGrown or FactorsHaveSwollen, and
  /// can be called again after that. It allocates only where more pivots are delayed than ever before.
  /// Blocks.
  virtual void eliminate(const ScaledGraph<Wide<S>>& matrix, host::PivotBounds bounds, double sign,
                         const FactorWatch& watch) = 0;
  /// Follows each elimination that succeeds. Returns whether the sweeps that it has made still serve.
  virtual bool prepare_sweeps() = 0;
  /// The factors must outlive them.
  virtual std::unique_ptr<PanelSweeps<S>> make_sweeps(bool transposed, int columns) const = 0;

  /// The row or the column of A for each unknown of the sweeps, in device memory.
  virtual const StepOrigin* origins(bool of_columns) const = 0;
  /// Its entries, operations and inertia. Blocks.
  virtual FactorSummary summary() const = 0;
  /// Without their values, they still give the determinant. Blocks.
  virtual std::shared_ptr<const host::PanelFactors<S>> on_host(bool with_values) const = 0;
};

/// For the CPU's threads. The tree is that of the blocks, if there are any, and they must outlive the result.
/// Throws FactorsDoNotFit.
template <class S>
std::unique_ptr<NumericFactors<S>> make_factors_by_subtrees(
    Backend& backend, AssemblyTree tree, host::Symmetry symmetry,
    const std::optional<host::DiagonalBlocks>& blocks);

/// For an accelerator, which takes all the fronts of one depth together. Throws FactorsDoNotFit.
template <class S>
std::unique_ptr<NumericFactors<S>> make_factors_by_levels(Backend& backend, AssemblyTree tree,
                                                          host::Symmetry symmetry);

}  // namespace resolvent::detail
