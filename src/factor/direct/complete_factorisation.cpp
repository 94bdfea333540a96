#include "factor/direct/complete_factorisation.hpp"

#include "factor/direct/readings.hpp"
#include "factor/direct/step_kernels.hpp"
#include "factor/launch.hpp"
#include "ordering/graph.hpp"

namespace resolvent::detail {

/// A⁻¹ = C Q (L D Uᵀ)⁻¹ P R. The other forms exchange the two sides, conjugate b and x, or both.
template <class V, class S>
class CompleteInverse final : public Operator<V> {
 public:
  CompleteInverse(Backend& backend, const CompleteFactorisation<V, S>& factors, Index rows,
                  std::unique_ptr<PanelSweeps<S>> sweeps, Form form, int columns)
      : Operator<V>(backend, rows),
        factors_(factors),
        sweeps_(std::move(sweeps)),
        form_(form),
        columns_(columns),
        work_(backend, rows * columns),
        teams_(std::is_same_v<S, Wide<S>> ? 0 : backend.teams(rows, 1)),
        largest_(backend, Index{teams_} * columns) {}

  int columns() const { return columns_; }
  PanelSweeps<S>& sweeps() { return *sweeps_; }
  int launches() const override { return 6; }

  void apply(Columns<const V> x, Columns<V> y, StopFlags stopped) const override {
    const Index n = this->rows();
    if (n == 0) return;
    Backend& backend = this->backend();
    const bool has_upper = factors_.symmetry() == host::Symmetry::none;
    const double values_read = static_cast<double>(factors_.summary().value().entries) * (has_upper ? 1 : 2);
    const Timed timed(backend, "triangular solve",
                      {values_read * flops_per_multiply_add<S> * y.count, values_read * sizeof(S)});
    const bool is_hermitian = host::is_hermitian(factors_.symmetry());
    const bool transposed = transposes(form_) && has_upper;
    const bool conjugates_b = conjugates<V>(form_) != (transposes(form_) && is_hermitian);
    const Columns<S> work{work_.data(), n, y.count};
    const Grid grid{grid_of_tiles(backend, n).teams, y.count};
    const StepOrigin* origins_of_b = factors_.origins(transposed);
    const ColumnUnits units{{largest_.data(), teams_}};
    if (teams_ > 0)
      launch_teams(backend, {teams_, y.count}, MeasureRightHandSides<V>{n, origins_of_b, x, units});
    launch_teams(backend, grid, IntoSteps<V, S>{n, origins_of_b, conjugates_b, units, x, work});
    sweeps_->solve(work, stopped);
    launch_teams(backend, grid,
                 OutOfSteps<V, S>{n, factors_.origins(!transposed), conjugates_b != is_hermitian, units, work,
                                  y, stopped});
  }

 private:
  const CompleteFactorisation<V, S>& factors_;
  std::unique_ptr<PanelSweeps<S>> sweeps_;
  Form form_;
  int columns_;
  Buffer<S> work_;
  int teams_;  // That measure b.
  Buffer<Highest<double>> largest_;
};

template <class V, class S>
SharedOperator<V> CompleteFactorisation<V, S>::inverse(Form form, int columns) {
  auto& own = inverses_[2 * transposes(form) + conjugates<V>(form)];
  if (!own || own->columns() < columns) {
    own = std::make_shared<CompleteInverse<V, S>>(
        this->backend_, *this, matrix_.rows,
        make_sweeps(transposes(form) && symmetry() == host::Symmetry::none, columns), form, columns);
  }
  return own;
}

template <class V, class S>
void CompleteFactorisation<V, S>::refresh_sweeps() {
  for (const auto& own : inverses_) {
    if (own) own->sweeps().follow_factors();
  }
}

template <class V, class S>
Index CompleteFactorisation<V, S>::entries() const {
  if (!entries_) {
    Index count = -matrix_.rows;
    host::list_triangles<S>(*host_factors(true), [&](bool, Index, Index, Wide<S>) { ++count; });
    entries_ = count;
  }
  return *entries_;
}

template <class V, class S>
auto CompleteFactorisation<V, S>::log_determinant() const -> std::optional<std::pair<Wide<V>, double>> {
  return log_determinant_of(*host_factors(false));
}

template <class V, class S>
FactorPositions CompleteFactorisation<V, S>::list_triangles(const EmitEntry<V>& emit) const {
  const auto factors = host_factors(true);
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

#define RV_INSTANTIATE(V, S) template class CompleteFactorisation<V, S>;
RV_FOR_EACH_PRECISION(RV_INSTANTIATE)

}  // namespace resolvent::detail
