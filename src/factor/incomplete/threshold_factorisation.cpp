// Threshold ILU. A matrix with a weak diagonal is first matched and scaled (Duff and Koster), and then
// factored with pivoting, as in SuperLU's ILU (Li and Shao).

#include "dense/panel.hpp"
#include "factor/direct/analysis/scaling/scaling.hpp"
#include "factor/incomplete/exchanged_rows.hpp"
#include "factor/incomplete/incomplete_factorisation.hpp"
#include "factor/incomplete/threshold.hpp"
#include "factor/launch.hpp"
#include "factor/numeric_kernels.hpp"
#include "ordering/graph.hpp"
#include "ordering/on_host.hpp"

namespace resolvent::detail {

namespace {

/// The share of its row's largest entry that a pivot must have.
constexpr double least_pivot_share = 0.1;

template <class V>
bool has_weak_diagonal(host::PatternView pattern, const std::vector<V>& values) {
  for (Index row = 0; row < pattern.rows(); ++row) {
    double own = 0;
    double largest = 0;
    for (Index k = pattern.offsets[row]; k < pattern.offsets[row + 1]; ++k) {
      const double size = modulus(values[k]);
      largest = std::max(largest, size);
      if (pattern.columns[k] == row) own = size;
    }
    if (own < least_pivot_share * largest) return true;
  }
  return false;
}

/// The entries that are not zero, and the diagonal.
template <class S>
host::Rows<S> nonzeros_of(const ScaledGraph<S>& on_cpu) {
  return host::gather_rows<S>(on_cpu.graph.rows, [&](auto emit) {
    host::for_each_entry(view_of(on_cpu.graph), [&](LocalIndex row, LocalIndex column, Index k) {
      if (row == column || on_cpu.values[k] != S{}) emit(row, column, on_cpu.values[k]);
    });
  });
}

/// The factors' pattern depends on the values here, so the sweeps are analysed again whenever it changes.
template <class V>
class ThresholdFactorisation final : public IncompleteFactorisation<V> {
 public:
  ThresholdFactorisation(Backend& backend, const Pattern& matrix, const FactorPlan& plan)
      : IncompleteFactorisation<V>(backend, plan),
        pattern_(backend, matrix),
        host_pattern_(pattern_.on_host(backend)),
        order_(plan.eliminate(backend, pattern_).on_host(backend)) {}

  SharedOperator<V> inverse(Form form, int columns) override {
    SharedOperator<V> of_factors = IncompleteFactorisation<V>::inverse(form, columns);
    if (origins_.size() == 0) return of_factors;
    return std::make_shared<InverseWithExchangedRows<V>>(
        std::move(of_factors), (transposes(form) ? places_ : origins_).data(), transposes(form), columns);
  }

  FactorPositions list_triangles(const EmitEntry<V>& emit) const override {
    FactorPositions positions = IncompleteFactorisation<V>::list_triangles(emit);
    const std::vector<Index> places = downloaded(this->backend_, places_.data(), places_.size());
    for (std::size_t row = 0; row < places.size(); ++row)
      positions.rows[row] = positions.columns[places[row]];
    return positions;
  }

 private:
  template <class S>
  using OnHost = std::conditional_t<is_complex<S>, std::complex<RealOf<S>>, S>;
  using T = OnHost<V>;

  void eliminate(const Csr<V>& matrix, double shift) override {
    Backend& backend = this->backend_;
    host::Factors<T> found = factor_on_host(matrix, shift);
    if (!this->factors_ || found.pattern.offsets != analysed_.offsets ||
        found.pattern.columns != analysed_.columns || found.order != analysed_order_) {
      this->factors_.reset();
      this->factors_.emplace(backend, FactorPattern(backend, found.pattern),
                             Elimination::given(backend, found.order), this->plan_.options.format);
      analysed_ = std::move(found.pattern);
      analysed_order_ = std::move(found.order);
    }
    keep_exchanges(found.origins);
    const auto& factors = *this->factors_;
    backend.copy(factors.values.data(), found.values.data(), {factors.values.bytes()}, Direction::to_device);
    generate(backend, matrix.rows, factors.pivots.data(),
             TakeDiagonal<V>{factors.pattern.view(), factors.values.data()});
  }

  void keep_exchanges(const std::vector<LocalIndex>& origins) {
    std::vector<Index> places(origins.size());
    for (Index row = 0; row < std::ssize(origins); ++row) places[origins[row]] = row;
    origins_ = origins.empty() ? Buffer<Index>()
                               : uploaded(this->backend_, std::vector<Index>(origins.begin(), origins.end()));
    places_ = origins.empty() ? Buffer<Index>() : uploaded(this->backend_, places);
  }

  /// Pivots that must keep their signs are not exchanged.
  host::Factors<T> factor_on_host(const Csr<V>& matrix, double shift) {
    Backend& backend = this->backend_;
    const Timed timed(backend, "factor on the host");
    const std::vector<V> values = values_on_host(backend, matrix, shift, pattern_.view());
    const FactorPlan& plan = this->plan_;
    const bool is_plain_lu = plan.options.drop_tolerance == 0 && plan.shift == Shift::none;
    const bool may_pivot = !plan.keeps_signs() && !is_plain_lu;
    if (may_pivot && has_weak_diagonal(host_pattern_.view(), values)) return factor_with_pivoting(values);
    try {
      return factors_of(host_pattern_.view(), values, order_, 0);
    } catch (const FactorisationError&) {
      if (!may_pivot) throw;
    }
    return factor_with_pivoting(values);
  }

  /// The scales steer the pivots and the dropping. Being powers of two, they come out of the factors again
  /// with no rounding.
  host::Factors<T> factor_with_pivoting(const std::vector<V>& values) const {
    Backend& backend = this->backend_;
    const Pattern given = pattern_of(host_pattern_.view());
    PivotScaling<V> scaling(backend.host(), given, host::Symmetry::none, 0);
    const ScaledGraph<Wide<V>> scaled = scaling.scale({given, values.data()}, 0, false, this->plan_.watch);
    const host::Rows<Wide<V>> rows = nonzeros_of(scaled);
    const bool is_matched = scaled.origins != nullptr;
    const host::Order order =
        is_matched ? this->plan_.eliminate(backend, FactorPattern(backend, rows.pattern)).on_host(backend)
                   : order_;
    auto found = factors_of(rows.pattern.view(), rows.values, order, least_pivot_share);

    host::Factors<T> factors{std::move(found.pattern), std::vector<T>(found.values.size()),
                             std::move(found.order)};
    const host::Pattern& pattern = factors.pattern;
    for (LocalIndex row = 0; row < pattern.view().rows(); ++row) {
      const LocalIndex pivoted = found.origins.empty() ? row : found.origins[row];
      const LocalIndex origin = is_matched ? scaled.origins[pivoted] : pivoted;
      if (is_matched || !found.origins.empty()) factors.origins.push_back(origin);
      for (Index k = pattern.offsets[row]; k < pattern.offsets[row + 1]; ++k)
        factors.values[k] = static_cast<T>(found.values[k] / scaled.row_scales[origin] /
                                           scaled.column_scales[pattern.columns[k]]);
    }
    return factors;
  }

  template <class S>
  host::Factors<OnHost<S>> factors_of(host::PatternView pattern, const std::vector<S>& values,
                                      const host::Order& order, double pivot_threshold) const {
    const FactorOptions& options = this->plan_.options;
    return host::threshold_factors<OnHost<S>>(
        pattern, {reinterpret_cast<const OnHost<S>*>(values.data()), values.size()}, order,
        *options.drop_tolerance, options.max_row_fill.value_or(-1), this->plan_.watch, pivot_threshold);
  }

  FactorPattern pattern_;
  host::Pattern host_pattern_;
  host::Order order_;

  host::Pattern analysed_;
  host::Order analysed_order_;
  Buffer<Index> origins_;  // The matrix's row for each of the factors'. Empty if none were exchanged.
  Buffer<Index> places_;   // The inverse of that.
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
