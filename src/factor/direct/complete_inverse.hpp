#pragma once

#include "dense/panel.hpp"
#include "factor/direct/complete_factorisation.hpp"
#include "factor/direct/step_kernels.hpp"
#include "factor/direct/substitution.hpp"
#include "factor/launch.hpp"

namespace resolvent::detail {

/// A⁻¹ = C Q (L D Uᵀ)⁻¹ P R. The other forms exchange the two sides, conjugate b and x, or both. It follows
/// the factors and their symmetry, which must outlive it.
template <class V, class S>
class CompleteInverse final : public Operator<V> {
 public:
  CompleteInverse(Backend& backend, const ScaledFactorisation<V>& factors, const host::Symmetry& symmetry,
                  Index rows, std::unique_ptr<PanelSweeps<S>> sweeps, Form form, int columns)
      : Operator<V>(backend, rows),
        factors_(factors),
        symmetry_(symmetry),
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
    const bool has_upper = symmetry_ == host::Symmetry::none;
    const double values_read = static_cast<double>(factors_.summary().value().entries) * (has_upper ? 1 : 2);
    const Timed timed(backend, "triangular solve",
                      {values_read * flops_per_multiply_add<S> * y.count, values_read * sizeof(S)});
    const bool is_hermitian = host::is_hermitian(symmetry_);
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
  const ScaledFactorisation<V>& factors_;
  const host::Symmetry& symmetry_;
  std::unique_ptr<PanelSweeps<S>> sweeps_;
  Form form_;
  int columns_;
  Buffer<S> work_;
  int teams_;  // That measure b.
  Buffer<Highest<double>> largest_;
};

}  // namespace resolvent::detail
