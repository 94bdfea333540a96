// Complete factors, in every phase by an accelerator's kernels.

#include "factor/direct/complete_factorisation.hpp"
#include "factor/direct/device_analysis/device_order.hpp"
#include "factor/direct/device_numeric/frontal_sweeps.hpp"
#include "factor/direct/readings.hpp"

namespace resolvent::detail {

namespace {

template <class V, class S>
class FrontalFactorisation final : public CompleteFactorisation<V, S> {
 public:
  FrontalFactorisation(Backend& backend, const Pattern& matrix, const FactorPlan& plan)
      : CompleteFactorisation<V, S>(backend, matrix, plan),
        scaling_(backend, matrix, symmetry_of(plan.kind), host::symmetry_tolerance<V>) {}

  host::Symmetry symmetry() const override { return factors_->fronts().symmetry; }
  const StepOrigin* origins(bool of_columns) const override { return factors_->origins(of_columns); }

 private:
  void analyse(const ScaledGraph<Wide<V>>& matrix) {
    Backend& backend = this->backend_;
    const Stopwatch stopwatch;
    this->drop_sweeps();
    schedule_.reset();
    factors_.reset();
    const Buffer<LocalIndex> order =
        order_on_device(backend, this->plan_, this->matrix_, matrix.graph, matrix.partners);
    this->report_progress(FactorPhase::symbolic);
    auto supernodes = find_supernodes(backend, matrix.graph, order.data(), matrix.is_weak, matrix.partners);
    this->plan_.watch.announce(host::forecast_of<S>(supernodes.fronts, matrix.symmetry));
    DeviceTree tree(backend, matrix.graph, std::move(supernodes));
    const Timed timed(backend, "front plan");
    factors_ = std::make_unique<FrontalFactors<S>>(backend, std::move(tree), matrix.symmetry);
    analysis_seconds_ = stopwatch.seconds();
  }

  /// Returns the seconds that an analysis has taken, if one was due.
  double scale_and_factor(const Csr<V>& matrix, double shift) {
    this->report_progress(FactorPhase::matching);
    const ScaledGraph<Wide<V>> scaled =
        scaling_.scale(matrix, shift, this->plan_.is_scaled, this->plan_.watch);
    const bool analyses = !factors_ || scaled.has_new_graph;
    if (analyses) analyse(scaled);
    this->report_progress(FactorPhase::numeric);
    factors_->factor(scaled, [&](double share) { this->report_progress(FactorPhase::numeric, share); });
    return analyses ? analysis_seconds_ : 0;
  }

  void factor(const Csr<V>& matrix, double shift) override {
    const Stopwatch stopwatch;
    double analysing = 0;
    try {
      analysing = scale_and_factor(matrix, shift);
    } catch (const FactorsHaveSwollen&) {
      scaling_.require_matching();
      analysing = scale_and_factor(matrix, shift);
    }
    FactorSummary summary = factors_->summary();
    {
      const Timed timed(this->backend_, "sweep schedule");
      if (!schedule_) schedule_ = std::make_unique<SweepSchedule<S>>(this->backend_, *factors_);
      if (!schedule_->follow_factors()) this->drop_sweeps();
    }
    summary.analysis_seconds = analysis_seconds_;
    summary.factor_seconds = stopwatch.seconds() - analysing;
    this->take_up(summary);
  }

  std::unique_ptr<PanelSweeps<S>> make_sweeps(bool transposed, int columns) const override {
    return schedule_->make_sweeps(transposed, columns);
  }

  std::shared_ptr<const host::PanelFactors<S>> host_factors(bool with_values) const override {
    return std::make_shared<host::PanelFactors<S>>(factors_->on_host(with_values));
  }

  DeviceScaling<V> scaling_;
  std::unique_ptr<FrontalFactors<S>> factors_;
  std::unique_ptr<SweepSchedule<S>> schedule_;
  double analysis_seconds_ = 0;
};

}  // namespace

template <class V, class S>
std::unique_ptr<ScaledFactorisation<V>> make_frontal_factorisation(Backend& backend, const Pattern& matrix,
                                                                   const FactorPlan& plan) {
  return std::make_unique<FrontalFactorisation<V, S>>(backend, matrix, plan);
}

#define RV_INSTANTIATE(V, S)                                                         \
  template std::unique_ptr<ScaledFactorisation<V>> make_frontal_factorisation<V, S>( \
      Backend&, const Pattern&, const FactorPlan&);
RV_FOR_EACH_PRECISION(RV_INSTANTIATE)

}  // namespace resolvent::detail
