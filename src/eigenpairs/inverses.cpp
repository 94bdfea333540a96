#include "eigenpairs/inverses.hpp"

#include <fmt/core.h>

namespace resolvent::detail {

template <class T>
bool ShiftedFactors<T>::factor() {
  const Context& context = pencil_.space().context();
  matrix_ = pencil_.shifted(shift_, end_.value_or(1));
  // Cholesky would take a negative definite matrix too.
  if (end_ && !(matrix_->diagonal().min().value > 0)) return false;
  SolverOptions options;
  options.preconditioner = kind();
  options.factor.shift = Shift::none;
  options.factor.precision = Precision::full;
  pencil_.space().ranks().agree();
  try {
    if (context.is_distributed()) {
      gathered_.emplace(*matrix_, options).set_heartbeat(heartbeat_);
      DenseMatrix<T> result(pencil_.space().layout(), 1);
      gathered_->precondition(DenseMatrix<T>(pencil_.space().layout(), 1), result);
      return true;
    }
    factors_.emplace(*matrix_, kind(), options.factor, heartbeat_).factor();
  } catch (const FactorisationError&) {
    release();
    return false;
  }
  if (const auto summary = factors_->summary(); summary && summary->inertia) {
    const Index negative = summary->inertia->negative;
    eigenvalues_below_ = end_ == -1                            ? pencil_.dimension() - negative
                         : pencil_.is_buckling() && shift_ < 0 ? -negative
                                                               : negative;
  }
  return true;
}

template <class T>
void ShiftedFactors<T>::release() {
  factors_.reset();
  gathered_.reset();
  matrix_.reset();
}

template <class T>
void ShiftedFactors<T>::apply_factors(const DenseMatrix<T>& b, DenseMatrix<T>& x) {
  factors_ ? factors_->solve(b, x) : gathered_->precondition(b, x);
}

/// Pivoting by a threshold lets the errors of LDLᴴ grow, which one step of refinement undoes.
template <class T>
void ShiftedFactors<T>::solve(const DenseMatrix<T>& b, DenseMatrix<T>& x) {
  if (!factors_ && !gathered_ && !factor())
    throw SearchEnded(StopReason::singular, "A − σB could not be factored again");
  const DenseMatrix<T> given = pencil_.space().joined(b);
  DenseMatrix<T> solution = pencil_.space().joined(x);
  apply_factors(given, solution);
  if (end_ == -1) solution.scale(-1);
  if (end_) return;
  DenseMatrix<T> residual = given.duplicate();
  DenseMatrix<T> correction = given.duplicate(without_values);
  matrix_->multiply(solution, residual, {.alpha = -1, .beta = 1});
  apply_factors(residual, correction);
  solution.axpy(1, correction);
}

template <class T>
PanelMap<T> InnerSolvers<T>::preconditioner(double shift, SpectrumEnd end,
                                            const SolverOptions& options) const {
  const auto solver = std::make_shared<Solver<T>>(pencil.shifted(shift, end), options);
  if (give_hints) give_hints(*solver);
  solver->set_heartbeat(iteration.heartbeat());
  PanelMap<T> apply = [solver, &space = pencil.space()](const DenseMatrix<T>& r, DenseMatrix<T>& z) {
    DenseMatrix<T> result = space.joined(z);
    solver->precondition(space.joined(r), result);
  };
  DenseMatrix<T> trial = pencil.space().zeros(1);
  pencil.space().ranks().agree();
  try {
    apply(pencil.space().zeros(1), trial);
  } catch (const FactorisationError&) {
    return {};
  }
  return apply;
}

template <class T>
PanelMap<T> InnerSolvers<T>::inverse(std::optional<double> shift, SolverOptions options) const {
  // The solves' errors add up in the eigenvectors, so they must be well below the tolerance.
  constexpr double share_of_tolerance = 1e-4;
  if (!options.relative_tolerance)
    options.relative_tolerance = std::max(share_of_tolerance * iteration.tolerance, 2 * epsilon<T>);
  const bool has_entries = shift ? pencil.has_entries() : pencil.b()->matrix() != nullptr;
  const auto solver =
      !has_entries
          ? std::make_shared<Solver<T>>(pencil.as_operator(shift), options)
          : std::make_shared<Solver<T>>(shift ? pencil.shifted(*shift) : pencil.b_with_fixed_rows(), options);
  if (give_hints && shift) give_hints(*solver);
  solver->set_heartbeat(iteration.heartbeat());
  return [solver, shift, &space = pencil.space()](const DenseMatrix<T>& b, DenseMatrix<T>& x) {
    for (const Report& report : solver->solve(space.joined(b), space.joined(x))) {
      // A solve that stagnates has come near the level of rounding, and the pairs' own test has the last
      // word.
      if (report.converged() || report.reason == StopReason::stagnated) continue;
      throw SearchEnded(report.reason,
                        fmt::format("a solve with {} failed: {}", shift ? "A − σB" : "B",
                                    report.detail.empty() ? explain(report.reason) : report.detail));
    }
  };
}

#define RV_INSTANTIATE(T)           \
  template class ShiftedFactors<T>; \
  template struct InnerSolvers<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
