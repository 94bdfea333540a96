// LU, Cholesky and LDLᵀ. The factors are computed on the host's threads, and applied on the matrix's device.

#include <array>

#include "factor/direct/factoriser.hpp"
#include "factor/direct/readings.hpp"
#include "factor/direct/substitution.hpp"
#include "factor/direct/substitution_kernels.hpp"
#include "factor/factorisation.hpp"
#include "factor/launch.hpp"
#include "ordering/graph.hpp"

namespace resolvent::detail {

namespace {

/// A⁻¹ = C Q (L D Uᵀ)⁻¹ P R. The other forms exchange the two sides, conjugate b and x, or both.
template <class V>
class CompleteInverse final : public Operator<V> {
 public:
  using S = Wide<V>;

  CompleteInverse(Backend& backend, const host::PanelFactors<S>& factors, const S* device_values, Form form,
                  int columns)
      : Operator<V>(backend, factors.size()), work_(backend, factors.size() * columns), columns_(columns) {
    const bool is_hermitian = host::is_hermitian(factors.symmetry);
    const bool transposed = transposes(form) && factors.has_upper();
    conjugates_b_ = conjugates<V>(form) != (transposes(form) && is_hermitian);
    conjugates_x_ = conjugates_b_ != is_hermitian;
    origins_of_b_ = upload(backend, transposed ? factors.columns : factors.rows);
    origins_of_x_ = upload(backend, transposed ? factors.rows : factors.columns);
    substitution_ = backend.is_accelerator()
                        ? make_device_substitution(backend, factors, device_values, transposed, columns)
                        : make_host_substitution(backend, factors, transposed, columns);
    Index values = 0;
    for (const host::PanelStore<S>& store : factors.stores) values += store.values.size();
    values_read_ = static_cast<double>(factors.has_upper() ? values : 2 * values);
  }

  int columns() const { return columns_; }
  int launches() const override { return 6; }

  void apply(Columns<const V> x, Columns<V> y, StopFlags stopped) const override {
    const Index n = this->rows();
    if (n == 0) return;
    Backend& backend = this->backend();
    const Timed timed(backend, "triangular solve",
                      {values_read_ * flops_per_multiply_add<S> * y.count, values_read_ * sizeof(S)});
    const Columns<S> work{work_.data(), n, y.count};
    const Grid grid{grid_of_tiles(backend, n).teams, y.count};
    launch_teams(backend, grid, IntoSteps<V>{n, origins_of_b_.data(), conjugates_b_, x, work});
    substitution_->solve(work, stopped);
    launch_teams(backend, grid, OutOfSteps<V>{n, origins_of_x_.data(), conjugates_x_, work, y, stopped});
  }

 private:
  Buffer<S> work_;
  int columns_;
  bool conjugates_b_;
  bool conjugates_x_;
  Buffer<StepOrigin> origins_of_b_;
  Buffer<StepOrigin> origins_of_x_;
  std::unique_ptr<PanelSweeps<S>> substitution_;
  double values_read_;
};

template <class V>
class CompleteFactorisation final : public Factorisation<V> {
 public:
  using S = Wide<V>;

  CompleteFactorisation(Backend& backend, const Pattern& matrix, const FactorPlan& plan)
      : Factorisation<V>(backend, plan),
        pattern_(backend, matrix),
        factoriser_(pattern_.on_host(backend), symmetry_of(plan.kind), plan.named_order(backend, pattern_),
                    Threads(backend), std::max(1e-10, 100 * epsilon<V>), plan.watch) {}

  SharedOperator<V> inverse(Form form, int columns) override {
    auto& own = inverses_[2 * transposes(form) + conjugates<V>(form)];
    if (!own || own->columns() < columns)
      own = std::make_shared<CompleteInverse<V>>(this->backend_, factoriser_.factors(), device_values_.data(),
                                                 form, columns);
    return own;
  }

  /// The zeros that merged fronts store are not counted.
  Index entries() const override {
    Index count = -pattern_.view().rows;
    host::list_triangles<S>(factoriser_.factors(), [&](bool, Index, Index, S) { ++count; });
    return count;
  }

  std::optional<FactorSummary> summary() const override { return summary_; }

  std::optional<std::pair<S, double>> log_determinant() const override {
    return log_determinant_of(factoriser_.factors());
  }

  FactorPositions list_triangles(const EmitEntry<V>& emit) const override {
    const host::PanelFactors<S>& factors = factoriser_.factors();
    const host::Order places = places_of_steps();
    host::list_triangles<S>(factors, [&](bool is_upper, Index row, Index column, S value) {
      emit(is_upper, places[row], places[column], static_cast<V>(value));
    });
    FactorPositions positions{std::vector<Index>(factors.size()), std::vector<Index>(factors.size())};
    for (Index step = 0; step < factors.size(); ++step) {
      positions.rows[factors.rows[step].index] = places[step];
      positions.columns[factors.columns[step].index] = places[step];
    }
    return positions;
  }

 private:
  /// Where pivoting has left the factors triangular in the order that the user gave, they are shown in that
  /// one.
  host::Order places_of_steps() const {
    const host::PanelFactors<S>& factors = factoriser_.factors();
    const FactorPlan& plan = this->plan_;
    host::Order places = host::natural_order(factors.size());
    if (plan.ordering != Ordering::natural && plan.options.order.empty()) return places;
    const host::Order wanted =
        host::steps_of(plan.eliminate(this->backend_, pattern_).on_host(this->backend_), factors.size());
    std::ranges::transform(factors.columns, places.begin(),
                           [&](const StepOrigin& column) { return wanted[column.index]; });
    bool keeps_sides = true;
    host::list_triangles<S>(factors, [&](bool, Index row, Index column, S) {
      keeps_sides &= (row < column) == (places[row] < places[column]);
    });
    return keeps_sides ? places : host::natural_order(factors.size());
  }

  void factor(const Csr<V>& matrix, double shift) override {
    Backend& backend = this->backend_;
    const Timed timed(backend, "factor on the host");
    inverses_ = {};
    factoriser_.factor(widened(values_on_host(backend, matrix, shift, pattern_.view())),
                       [&](Index values) { reserve_on_device(values); });
    summary_ = factoriser_.summary();
    if (!backend.is_accelerator()) return;
    Index values = 0;
    for (const host::PanelStore<S>& store : factoriser_.factors().stores) values += store.values.size();
    reserve_on_device(values);
    S* next = device_values_.data();
    for (const host::PanelStore<S>& store : factoriser_.factors().stores) {
      if (store.values.size() == 0) continue;
      backend.copy(next, store.values.data(), {store.values.size() * Index{sizeof(S)}}, Direction::to_device);
      next += store.values.size();
    }
  }

  void reserve_on_device(Index values) {
    if (!this->backend_.is_accelerator() || device_values_.size() >= values) return;
    device_values_ = {};
    device_values_ = Buffer<S>(this->backend_, values);
  }

  FactorPattern pattern_;
  host::Factoriser<S> factoriser_;
  FactorSummary summary_;
  Buffer<S> device_values_;
  std::array<std::shared_ptr<CompleteInverse<V>>, 4> inverses_;  // By form.
};

}  // namespace

template <class V>
std::unique_ptr<Factorisation<V>> make_complete_factorisation(Backend& backend, const Pattern& matrix,
                                                              const FactorPlan& plan) {
  return std::make_unique<CompleteFactorisation<V>>(backend, matrix, plan);
}

#define RV_INSTANTIATE(V)                                                                          \
  template std::unique_ptr<Factorisation<V>> make_complete_factorisation(Backend&, const Pattern&, \
                                                                         const FactorPlan&);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
