#include <fmt/core.h>

#include "factor/direct/complete.hpp"
#include "factor/factorisation.hpp"
#include "factor/incomplete/threshold.hpp"
#include "factor/launch.hpp"
#include "factor/numeric_kernels.hpp"

namespace resolvent::detail {

namespace {

/// The factors' pattern depends on the values here, so the sweeps are analysed again whenever it changes.
template <class V>
class HostFactorisation final : public Factorisation<V> {
 public:
  HostFactorisation(Backend& backend, const Pattern& matrix, const FactorPlan& plan)
      : Factorisation<V>(backend, plan), pattern_(backend, matrix), host_pattern_(pattern_.on_host(backend)) {
    if (plan.ordering || !plan.options.order.empty())
      order_ = plan.eliminate(backend, pattern_).on_host(backend);
    if (!plan.is_complete()) return;
    complete_.emplace(plan.kind == Preconditioner::lu ? Complete::Kind::lu : Complete::Kind::cholesky,
                      host_pattern_.view(), order_);
  }

 private:
  using T = std::conditional_t<is_complex<V>, std::complex<RealOf<V>>, V>;
  using Complete = host::CompleteFactoriser<T>;

  void factor(const Csr<V>& matrix, double shift) override {
    Backend& backend = this->backend_;
    host::Factors<T> found = factor_on_host(matrix, shift);
    if (!this->factors_ || found.order != analysed_order_ || found.pattern.offsets != analysed_.offsets ||
        found.pattern.columns != analysed_.columns) {
      this->factors_.reset();
      this->factors_.emplace(backend, FactorPattern(backend, found.pattern),
                             Elimination::given(backend, found.order), this->plan_.options.format);
      analysed_ = std::move(found.pattern);
      analysed_order_ = std::move(found.order);
    }
    const auto& factors = *this->factors_;
    backend.copy(factors.values.data(), found.values.data(), {factors.values.bytes()}, Direction::to_device);
    generate(backend, matrix.rows, factors.pivots.data(),
             TakeDiagonal<V>{factors.pattern.view(), factors.values.data()});
    this->pivot_rows_ = found.pivot_rows.empty() ? Buffer<LocalIndex>() : upload(backend, found.pivot_rows);
  }

  host::Factors<T> factor_on_host(const Csr<V>& matrix, double shift) {
    Backend& backend = this->backend_;
    const Timed timed(backend, "factor on the host");
    const Buffer<V> loaded(backend, pattern_.view().entries);
    this->load_values(matrix, shift, pattern_.view(), loaded.data());
    const std::vector<T> values = download(backend, reinterpret_cast<const T*>(loaded.data()), loaded.size());
    if (this->plan_.kind == Preconditioner::cholesky) require_hermitian(pattern_.view(), loaded.data());
    if (complete_) return complete_->factor(values);
    const FactorOptions& options = this->plan_.options;
    return host::threshold_factors<T>(host_pattern_.view(), values, order_, *options.drop_tolerance,
                                      options.max_row_fill.value_or(-1));
  }

  void require_hermitian(const Pattern& pattern, const V* values) const {
    const FirstIndex row = reduce(this->backend_, pattern.rows, FindNotHermitian<V>{{pattern, values}});
    if (!row.found()) return;
    throw InputError(fmt::format(
        "cholesky needs a Hermitian matrix with both triangles stored, but row {}, counted from 0, "
        "does not match its column; try -pc_type lu",
        row.index));
  }

  FactorPattern pattern_;
  host::Pattern host_pattern_;
  host::Order order_;
  std::optional<Complete> complete_;
  host::Pattern analysed_;
  host::Order analysed_order_;
};

}  // namespace

template <class V>
std::unique_ptr<Factorisation<V>> make_host_factorisation(Backend& backend, const Pattern& matrix,
                                                          const FactorPlan& plan) {
  return std::make_unique<HostFactorisation<V>>(backend, matrix, plan);
}

#define RV_INSTANTIATE(V)                                                                      \
  template std::unique_ptr<Factorisation<V>> make_host_factorisation(Backend&, const Pattern&, \
                                                                     const FactorPlan&);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
