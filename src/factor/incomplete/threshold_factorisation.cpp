#include "factor/incomplete/incomplete_factorisation.hpp"
#include "factor/incomplete/threshold.hpp"
#include "factor/launch.hpp"
#include "factor/numeric_kernels.hpp"

namespace resolvent::detail {

namespace {

/// The factors' pattern depends on the values here, so the sweeps are analysed again whenever it changes.
template <class V>
class ThresholdFactorisation final : public IncompleteFactorisation<V> {
 public:
  ThresholdFactorisation(Backend& backend, const Pattern& matrix, const FactorPlan& plan)
      : IncompleteFactorisation<V>(backend, plan),
        pattern_(backend, matrix),
        host_pattern_(pattern_.on_host(backend)),
        order_(plan.eliminate(backend, pattern_).on_host(backend)) {}

 private:
  using T = std::conditional_t<is_complex<V>, std::complex<RealOf<V>>, V>;

  void eliminate(const Csr<V>& matrix, double shift) override {
    Backend& backend = this->backend_;
    host::Factors<T> found = factor_on_host(matrix, shift);
    if (!this->factors_ || found.pattern.offsets != analysed_.offsets ||
        found.pattern.columns != analysed_.columns) {
      this->factors_.reset();
      this->factors_.emplace(backend, FactorPattern(backend, found.pattern),
                             Elimination::given(backend, order_), this->plan_.options.format);
      analysed_ = std::move(found.pattern);
    }
    const auto& factors = *this->factors_;
    backend.copy(factors.values.data(), found.values.data(), {factors.values.bytes()}, Direction::to_device);
    generate(backend, matrix.rows, factors.pivots.data(),
             TakeDiagonal<V>{factors.pattern.view(), factors.values.data()});
  }

  host::Factors<T> factor_on_host(const Csr<V>& matrix, double shift) {
    Backend& backend = this->backend_;
    const Timed timed(backend, "factor on the host");
    const std::vector<V> loaded = values_on_host(backend, matrix, shift, pattern_.view());
    const std::span values(reinterpret_cast<const T*>(loaded.data()), loaded.size());
    const FactorOptions& options = this->plan_.options;
    return host::threshold_factors<T>(host_pattern_.view(), values, order_, *options.drop_tolerance,
                                      options.max_row_fill.value_or(-1), this->plan_.watch);
  }

  FactorPattern pattern_;
  host::Pattern host_pattern_;
  host::Order order_;

  host::Pattern analysed_;
};

}  // namespace

template <class V>
std::unique_ptr<Factorisation<V>> make_threshold_factorisation(Backend& backend, const Pattern& matrix,
                                                               const FactorPlan& plan) {
  return std::make_unique<ThresholdFactorisation<V>>(backend, matrix, plan);
}

#define RV_INSTANTIATE(V)                                                                           \
  template std::unique_ptr<Factorisation<V>> make_threshold_factorisation(Backend&, const Pattern&, \
                                                                          const FactorPlan&);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
