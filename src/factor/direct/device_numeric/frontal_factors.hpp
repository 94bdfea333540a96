#pragma once

// The numeric step of the multifrontal method on an accelerator, a level of the tree at a time.

#include "factor/direct/device_analysis/scaling/device_scaling.hpp"
#include "factor/direct/device_analysis/tree/device_tree.hpp"
#include "factor/direct/device_numeric/front_plan.hpp"
#include "factor/direct/device_numeric/progress_kernels.hpp"
#include "resolvent/factor_summary.hpp"

namespace resolvent::detail {

/// Delayed pivots have added an eighth to the factors of a matrix that lacks a matching.
struct FactorsHaveSwollen : std::exception {};

/// The factors P R A C Q = L D Uᵀ of matrices that share a graph. An unknown's label is its step in the
/// symbolic order, whichever front eliminates it.
template <class S>
class FrontalFactors {
 public:
  /// Is told the share of the operations that is done, and may throw.
  using OnProgress = std::function<void(double)>;

  /// Throws OutOfMemoryError, with the size that the factors need.
  FrontalFactors(Backend& backend, DeviceTree tree, host::Symmetry symmetry);

  /// A pivot that is not stable in its own front is delayed to the parent's. Throws FactorisationError or
  /// FactorsHaveSwollen, and can be called again after that. It allocates only where more pivots are delayed
  /// than ever before. Blocks.
  void factor(const ScaledGraph<Wide<S>>& matrix, const OnProgress& on_progress);

  /// Its entries, operations and inertia. Blocks.
  FactorSummary summary() const;
  /// Without their values, they still give the determinant. Blocks.
  host::PanelFactors<S> on_host(bool with_values) const;

  Index size() const { return tree_.order.size(); }
  const DeviceTree& tree() const { return tree_; }
  const FrontPlan<S>& plan() const { return plan_; }
  const DeviceFronts<S>& fronts() const { return all_; }
  /// The fully summed places of all the fronts.
  Index summed() const { return summed_; }
  const StepOrigin* origins(bool of_columns) const {
    return origins_.data() + (of_columns ? first_of_columns() : 0);
  }

 private:
  /// A symmetric matrix's columns have the origins of its rows.
  Index first_of_columns() const { return origins_.size() - size(); }
  void eliminate(const ScaledGraph<Wide<S>>& matrix, const OnProgress& on_progress);
  void reserve_summed(Index places);
  void factor_level(const FrontLevel<S>& level, const ScaledGraph<Wide<S>>& matrix,
                    const OnProgress& on_progress);
  void try_blocks(const FrontLevel<S>& level, const TileLists& lists, const OnProgress& on_progress);
  void close_window(const FrontLevel<S>& level);
  Index list_unfinished(const FrontLevel<S>& level, bool with_failed_columns);
  void finish_level(const FrontLevel<S>& level, const std::function<void()>& on_round);
  void read_progress(LocalIndex first, LocalIndex end);
  [[noreturn]] void refuse(LocalIndex front) const;

  Backend& backend_;
  DeviceTree tree_;
  FrontPlan<S> plan_;
  Buffer<FrontState> states_;
  Buffer<FrontProgress> progress_on_device_;
  Buffer<InversePivot<S>> pivots_;
  Buffer<SummedLine> lines_;
  Buffer<StepOrigin> origins_;
  DeviceFronts<S> all_{};
  Index summed_ = 0;

  std::vector<FrontProgress> progress_;
  std::vector<LocalIndex> eliminated_;
  TileLists unfinished_;
  int window_ = 0;
  int blocks_in_window_ = 0;
  Index fronts_in_window_ = 0;  // Of the level's large ones.
};

}  // namespace resolvent::detail
