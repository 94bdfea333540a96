// Complete factors on the CPU's threads.

#include "factor/direct/complete_factorisation.hpp"
#include "factor/direct/host/factoriser.hpp"

namespace resolvent::detail {

namespace {

template <class V, class S>
class HostFactorisation final : public CompleteFactorisation<V, S> {
 public:
  HostFactorisation(Backend& backend, const Pattern& matrix, const FactorPlan& plan)
      : CompleteFactorisation<V, S>(backend, matrix, plan),
        pattern_(backend, matrix),
        factoriser_(pattern_.on_host(backend), symmetry_of(plan.kind), plan.named_order(backend, pattern_),
                    Threads(backend), host::symmetry_tolerance<V>, plan.watch) {
    if (plan.allows_blocks()) factoriser_.allow_blocks();
  }

  host::Symmetry symmetry() const override { return factoriser_.factors().symmetry; }
  const StepOrigin* origins(bool of_columns) const override {
    return (of_columns ? factoriser_.factors().columns : factoriser_.factors().rows).data();
  }

 private:
  /// Of A + shift diag(A), on the factors' pattern. They are copied only if they differ from the matrix's
  /// own.
  std::span<const Wide<V>> values_of(const Csr<V>& matrix, double shift) {
    const Pattern& pattern = pattern_.view();
    const V* values = matrix.values;
    if (pattern.columns != matrix.columns || shift != 0) {
      if (loaded_.size() != pattern.entries) loaded_ = Buffer<V>(this->backend_, pattern.entries);
      load_values(this->backend_, matrix, shift, pattern, loaded_.data());
      values = loaded_.data();
    }
    if constexpr (std::is_same_v<V, Wide<V>>) {
      return {values, values + pattern.entries};
    } else {
      widened_.resize(pattern.entries);
      std::transform(values, values + pattern.entries, widened_.begin(),
                     [](V value) { return widen(value); });
      return widened_;
    }
  }

  void factor(const Csr<V>& matrix, double shift) override {
    factoriser_.factor(values_of(matrix, shift), this->plan_.is_scaled);
    this->refresh_sweeps();
    this->take_up(factoriser_.summary());
  }

  std::unique_ptr<PanelSweeps<S>> make_sweeps(bool transposed, int columns) const override {
    return make_host_substitution(this->backend_, factoriser_.factors(), transposed, columns);
  }

  std::shared_ptr<const host::PanelFactors<S>> host_factors(bool /*with_values*/) const override {
    return {std::shared_ptr<void>(), &factoriser_.factors()};
  }

  FactorPattern pattern_;
  host::Factoriser<S> factoriser_;
  Buffer<V> loaded_;
  std::vector<Wide<V>> widened_;
};

}  // namespace

template <class V, class S>
std::unique_ptr<ScaledFactorisation<V>> make_host_factorisation(Backend& backend, const Pattern& matrix,
                                                                const FactorPlan& plan) {
  return std::make_unique<HostFactorisation<V, S>>(backend, matrix, plan);
}

#define RV_INSTANTIATE(V, S)                                                                               \
  template std::unique_ptr<ScaledFactorisation<V>> make_host_factorisation<V, S>(Backend&, const Pattern&, \
                                                                                 const FactorPlan&);
RV_FOR_EACH_PRECISION(RV_INSTANTIATE)

}  // namespace resolvent::detail
