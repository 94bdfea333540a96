#include "factor/direct/complete_factorisation.hpp"

#include <array>

#include "factor/direct/analysis/order.hpp"
#include "factor/direct/complete_inverse.hpp"
#include "factor/direct/host/memory_limit.hpp"
#include "factor/direct/numeric_factors.hpp"
#include "factor/direct/readings.hpp"
#include "ordering/graph.hpp"
#include "ordering/on_host.hpp"
#include "ordering/refusals.hpp"

namespace resolvent::detail {

namespace {

/// Scales the matrix, orders and analyses its graph if that is new, and eliminates the fronts.
template <class V, class S>
class CompleteFactorisation final : public ScaledFactorisation<V> {
 public:
  CompleteFactorisation(Backend& backend, const Pattern& matrix, const FactorPlan& plan)
      : ScaledFactorisation<V>(backend, plan),
        matrix_(matrix),
        symmetry_(symmetry_of(plan.kind)),
        scaling_(backend, matrix, symmetry_, host::symmetry_tolerance<V>) {}

  void factor(const Csr<V>& matrix, double shift) override;
  SharedOperator<V> inverse(Form form, int columns) override;
  const StepOrigin* origins(bool of_columns) const override { return factors_->origins(of_columns); }
  /// The zeros that merged fronts store are not counted.
  Index entries() const override;
  std::optional<FactorSummary> summary() const override { return summary_; }
  std::optional<std::pair<Wide<V>, double>> log_determinant() const override;
  FactorPositions list_triangles(const EmitEntry<V>& emit) const override;

 private:
  void analyse(const ScaledGraph<Wide<V>>& matrix);
  double scale_and_eliminate(const Csr<V>& matrix, double shift);
  host::Order places_of_steps(const host::PanelFactors<S>& factors) const;

  Pattern matrix_;
  host::Symmetry symmetry_;
  PivotScaling<V> scaling_;
  std::optional<host::DiagonalBlocks> blocks_;
  const LocalIndex* order_ = nullptr;  // The factors own it.
  std::unique_ptr<NumericFactors<S>> factors_;
  double analysis_seconds_ = 0;

  FactorSummary summary_;
  mutable std::optional<Index> entries_;
  std::array<std::shared_ptr<CompleteInverse<V, S>>, 4> inverses_;  // By form.
};

template <class V, class S>
void CompleteFactorisation<V, S>::analyse(const ScaledGraph<Wide<V>>& matrix) {
  Backend& backend = this->backend_;
  const FactorPlan& plan = this->plan_;
  const bool is_on_cpu = !backend.is_accelerator();
  const Stopwatch stopwatch;
  inverses_ = {};
  factors_.reset();
  if (is_on_cpu && plan.allows_blocks() && symmetry_ == host::Symmetry::none)
    blocks_ = host::find_diagonal_blocks(view_of(matrix.graph), matrix.values, plan.watch);
  const Pattern graph = blocks_ ? pattern_of(blocks_->pattern.view()) : matrix.graph;
  ColumnTree columns = order_columns(backend, plan, matrix_, graph, matrix.partners, blocks_);

  this->report_progress(FactorPhase::symbolic);
  Supernodes supernodes = find_supernodes(backend, std::move(columns), matrix.is_weak, matrix.partners);
  const FactorSize size = host::forecast_of<S>(supernodes.fronts, symmetry_);
  plan.watch.announce(size);
  if (is_on_cpu)
    host::require_host_memory(host::name_of(symmetry_), static_cast<Index>(size.entries * sizeof(S)), 0);
  AssemblyTree tree(backend, graph, std::move(supernodes), plan.watch);
  order_ = tree.order.data();

  const Timed timed(backend, "front plan");
  factors_ = is_on_cpu ? make_factors_by_subtrees<S>(backend, std::move(tree), symmetry_, blocks_)
                       : make_factors_by_levels<S>(backend, std::move(tree), symmetry_);
  analysis_seconds_ = stopwatch.seconds();
}

/// Returns the seconds that an analysis has taken, if one was due.
template <class V, class S>
double CompleteFactorisation<V, S>::scale_and_eliminate(const Csr<V>& matrix, double shift) {
  const FactorPlan& plan = this->plan_;
  this->report_progress(FactorPhase::matching);
  const ScaledGraph<Wide<V>> scaled = scaling_.scale(matrix, shift, plan.is_scaled, plan.watch);
  symmetry_ = scaled.symmetry;
  const bool analyses = !factors_ || scaled.has_new_graph || (blocks_ && !blocks_->suit(scaled.values));
  if (analyses) analyse(scaled);

  this->report_progress(FactorPhase::numeric);
  const bool is_negative = symmetry_ == host::Symmetry::definite &&
                           reduce(this->backend_, std::min<Index>(matrix_.rows, 1),
                                  IsFirstPivotNegative<Wide<V>>{scaled.graph, scaled.values, order_}) > 0;
  host::eliminate_within_bounds([&](host::PivotBounds bounds) {
    factors_->eliminate(scaled, bounds, is_negative ? -1 : 1, plan.watch);
  });
  return analyses ? analysis_seconds_ : 0;
}

template <class V, class S>
void CompleteFactorisation<V, S>::factor(const Csr<V>& matrix, double shift) {
  const Stopwatch stopwatch;
  const double analysing = host::within_memory(host::name_of(symmetry_), view_of(matrix_), [&] {
    try {
      return scale_and_eliminate(matrix, shift);
    } catch (const FactorsHaveSwollen&) {
      scaling_.require_matching();
      return scale_and_eliminate(matrix, shift);
    }
  });
  summary_ = factors_->summary();
  entries_.reset();
  if (!factors_->prepare_sweeps()) inverses_ = {};
  for (const auto& own : inverses_) {
    if (own) own->sweeps().follow_factors();
  }
  summary_.analysis_seconds = analysis_seconds_;
  summary_.factor_seconds = stopwatch.seconds() - analysing;
}

template <class V, class S>
SharedOperator<V> CompleteFactorisation<V, S>::inverse(Form form, int columns) {
  auto& own = inverses_[2 * transposes(form) + conjugates<V>(form)];
  if (!own || own->columns() < columns) {
    own = std::make_shared<CompleteInverse<V, S>>(
        this->backend_, *this, symmetry_, matrix_.rows,
        factors_->make_sweeps(transposes(form) && symmetry_ == host::Symmetry::none, columns), form, columns);
  }
  return own;
}

template <class V, class S>
Index CompleteFactorisation<V, S>::entries() const {
  if (!entries_) {
    Index count = -matrix_.rows;
    host::list_triangles<S>(*factors_->on_host(true), [&](bool, Index, Index, Wide<S>) { ++count; });
    entries_ = count;
  }
  return *entries_;
}

template <class V, class S>
auto CompleteFactorisation<V, S>::log_determinant() const -> std::optional<std::pair<Wide<V>, double>> {
  return log_determinant_of(*factors_->on_host(false));
}

template <class V, class S>
FactorPositions CompleteFactorisation<V, S>::list_triangles(const EmitEntry<V>& emit) const {
  const auto factors = factors_->on_host(true);
  const host::Order places = places_of_steps(*factors);
  host::list_triangles<S>(*factors, [&](bool is_upper, Index row, Index column, Wide<S> value) {
    emit(is_upper, places[row], places[column], static_cast<V>(value));
  });
  FactorPositions positions{std::vector<Index>(matrix_.rows), std::vector<Index>(matrix_.rows)};
  for (Index step = 0; step < matrix_.rows; ++step) {
    positions.rows[factors->rows[step].index] = places[step];
    positions.columns[factors->columns[step].index] = places[step];
  }
  return positions;
}

/// Where pivoting has left the factors triangular in the order that the user gave, they are shown in that
/// one.
template <class V, class S>
host::Order CompleteFactorisation<V, S>::places_of_steps(const host::PanelFactors<S>& factors) const {
  Backend& backend = this->backend_;
  const FactorPlan& plan = this->plan_;
  host::Order places = host::natural_order(factors.size());
  if (plan.ordering != Ordering::natural && plan.options.order.empty()) return places;
  const host::Order wanted = host::steps_of(
      plan.eliminate(backend, FactorPattern(backend, matrix_)).on_host(backend), factors.size());
  std::ranges::transform(factors.columns, places.begin(),
                         [&](const StepOrigin& column) { return wanted[column.index]; });
  bool keeps_sides = true;
  host::list_triangles<S>(factors, [&](bool, Index row, Index column, Wide<S>) {
    keeps_sides &= (row < column) == (places[row] < places[column]);
  });
  return keeps_sides ? places : host::natural_order(factors.size());
}

}  // namespace

template <class V, class S>
std::unique_ptr<ScaledFactorisation<V>> make_scaled_factorisation(Backend& backend, const Pattern& matrix,
                                                                  const FactorPlan& plan) {
  return std::make_unique<CompleteFactorisation<V, S>>(backend, matrix, plan);
}

#define RV_INSTANTIATE(V, S)                                                                                 \
  template std::unique_ptr<ScaledFactorisation<V>> make_scaled_factorisation<V, S>(Backend&, const Pattern&, \
                                                                                   const FactorPlan&);
RV_FOR_EACH_PRECISION(RV_INSTANTIATE)

}  // namespace resolvent::detail
