#pragma once

// What LU, Cholesky and LDLᵀ share, whichever device computes them.

#include <array>
#include <utility>

#include "factor/direct/substitution.hpp"
#include "factor/factorisation.hpp"

namespace resolvent::detail {

template <class V, class S>
class CompleteInverse;

template <class V>
class ScaledFactorisation : public Factorisation<V> {
 public:
  /// The row or the column of A for each unknown of the sweeps, in device memory.
  virtual const StepOrigin* origins(bool of_columns) const = 0;

 protected:
  using Factorisation<V>::Factorisation;
};

/// The factors' scalar is S.
template <class V, class S>
class CompleteFactorisation : public ScaledFactorisation<V> {
 public:
  SharedOperator<V> inverse(Form form, int columns) final;
  /// The zeros that merged fronts store are not counted.
  Index entries() const final;
  std::optional<FactorSummary> summary() const final { return summary_; }
  std::optional<std::pair<Wide<V>, double>> log_determinant() const final;
  FactorPositions list_triangles(const EmitEntry<V>& emit) const final;

  virtual host::Symmetry symmetry() const = 0;

 protected:
  CompleteFactorisation(Backend& backend, const Pattern& matrix, const FactorPlan& plan)
      : ScaledFactorisation<V>(backend, plan), matrix_(matrix) {}

  virtual std::unique_ptr<PanelSweeps<S>> make_sweeps(bool transposed, int columns) const = 0;
  virtual std::shared_ptr<const host::PanelFactors<S>> host_factors(bool with_values) const = 0;

  void take_up(const FactorSummary& summary) {
    summary_ = summary;
    entries_.reset();
  }
  void drop_sweeps() { inverses_ = {}; }
  void refresh_sweeps();

  const Pattern matrix_;

 private:
  host::Order places_of_steps(const host::PanelFactors<S>& factors) const;

  FactorSummary summary_;
  mutable std::optional<Index> entries_;
  std::array<std::shared_ptr<CompleteInverse<V, S>>, 4> inverses_;  // By form.
};

/// On the CPU's threads.
template <class V, class S>
std::unique_ptr<ScaledFactorisation<V>> make_host_factorisation(Backend& backend, const Pattern& matrix,
                                                                const FactorPlan& plan);

/// By an accelerator's kernels.
template <class V, class S>
std::unique_ptr<ScaledFactorisation<V>> make_frontal_factorisation(Backend& backend, const Pattern& matrix,
                                                                   const FactorPlan& plan);

}  // namespace resolvent::detail
