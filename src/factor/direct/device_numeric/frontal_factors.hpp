#pragma once

// The numeric step of the multifrontal method on an accelerator, a level of the tree at a time.

#include "factor/direct/device_numeric/front_plan.hpp"
#include "factor/direct/device_numeric/progress_kernels.hpp"
#include "factor/direct/numeric_factors.hpp"

namespace resolvent::detail {

template <class S>
class SweepSchedule;

/// An unknown's label is its step in the symbolic order, whichever front eliminates it.
template <class S>
class FrontalFactors final : public NumericFactors<S> {
 public:
  /// Throws OutOfMemoryError, with the size that the factors need.
  FrontalFactors(Backend& backend, AssemblyTree tree, host::Symmetry symmetry);
  ~FrontalFactors() override;

  void eliminate(const ScaledGraph<Wide<S>>& matrix, host::PivotBounds bounds, double sign,
                 const FactorWatch& watch) override;
  bool prepare_sweeps() override;
  std::unique_ptr<PanelSweeps<S>> make_sweeps(bool transposed, int columns) const override;
  FactorSummary summary() const override;
  std::shared_ptr<const host::PanelFactors<S>> on_host(bool with_values) const override;

  Index size() const { return tree_.order.size(); }
  const AssemblyTree& tree() const { return tree_; }
  const FrontPlan<S>& plan() const { return plan_; }
  const DeviceFronts<S>& fronts() const { return all_; }
  /// The fully summed places of all the fronts.
  Index summed() const { return summed_; }
  const StepOrigin* origins(bool of_columns) const override {
    return origins_.data() + (of_columns ? first_of_columns() : 0);
  }

 private:
  /// Is told the share of the operations that is done, and may throw.
  using OnProgress = std::function<void(double)>;

  /// A symmetric matrix's columns have the origins of its rows.
  Index first_of_columns() const { return origins_.size() - size(); }
  void eliminate_levels(const ScaledGraph<Wide<S>>& matrix, const OnProgress& on_progress);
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
  AssemblyTree tree_;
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
  std::unique_ptr<SweepSchedule<S>> schedule_;
};

}  // namespace resolvent::detail
