// The estimates that solve for the error itself.

#include "core/launch.hpp"
#include "solver/check/error_check.hpp"

namespace resolvent::detail {

/// Few digits may be the method's fault. They are the matrix's if x is as good as factors would make it: by
/// the sizes of its fields if it may be singular, and else entry by entry.
template <class V>
bool ErrorCheck<V>::matrix_limits_digits(int column, double error) {
  if (solve_.rules.has_complete_factors || conditioning().null_vector) return true;
  // A dominant matrix is singular only if a whole part of it floats.
  if (error >= 0.1 && structure().is_dominant) return false;
  const Verdict& verdict = verdicts_[column];
  if (error <= verdict.allowed_error() || error >= 0.1) return verdict.has_least_backward_error();
  return conditioning().entrywise_backward_error(meter(), b_[column], x_[column]) <= 16 * epsilon<V>;
}

/// The correction is the error of x, plus the change that rounding A and b would make. It is applied only
/// while it is too large and keeps shrinking (Demmel and others, ACM TOMS 32(2), 2006).
template <class V>
void ErrorCheck<V>::judge_correction(int column, const V* correction, const Verdict& outcome) {
  Verdict& verdict = verdicts_[column];
  History& history = histories_[column];
  const TrueResidual residual = verdict.residual();
  const FieldScales scales = conditioning().field_scales(meter(), b_[column], x_[column], residual.x_largest);
  const auto sizes = meter().ranks().total(
      reduce(solve_.backend(), solve_.unknowns(), MeasureCorrection<V>{correction, scales}));
  // Where rounding x swamps b, x is a null vector, however little it moves.
  const bool is_swamped =
      residual.rounding * (epsilon<V> / meter().summing_epsilon()) > verdict.rhs().weighted;
  const bool is_known = outcome.reason() == StopReason::converged && !is_swamped;
  const double error = is_known ? 2 * sizes[0].value / residual.x_largest : 1;
  const double field_error = std::max(error, 2 * sizes[1].value);
  // One draw may miss the mode that a probe has found, so no less than its response to rounding is reported.
  const double response =
      std::min(conditioning().amplification.value_or(0) * epsilon<V> / 4, verdict.allowed_error());
  if (verdict.accept(std::max(error, response), field_error)) return;

  // A part that floats, with a load too small to show beside the others, grows until its own rounding hides
  // that.
  if (is_swamped ||
      (field_error >= 0.1 &&
       epsilon<V> * conditioning().field_growth(meter(), b_[column], x_[column], residual.x_largest) >
           std::sqrt(verdict.tolerance())))
    return history.saved_residual ? restore(column) : verdict.conclude(StopReason::singular, 1);
  if (is_known && field_error < history.last_correction / 2) {
    if (!history.saved_residual && verdict.meets_requirements() && error >= 0.1) save(column, residual);
    history.last_correction = field_error;
    ++history.corrections;
    generate(solve_.backend(), solve_.unknowns(), x_[column], Corrected<V>{x_[column], correction, 1});
    return verdict.demand(0, error);
  }
  const bool is_cut_short = outcome.reason() == StopReason::iteration_limit &&
                            !verdict.meets_requirements() && !conditioning().null_vector;
  if (is_cut_short || !matrix_limits_digits(column, error)) {
    verdict.demand(0, 1);
    verdict.conclude(StopReason::stagnated);
  } else if (error >= 0.1 && history.saved_residual) {
    restore(column);  // The corrections were noise along a null vector.
  } else {
    verdict.settle(error, field_error);
  }
}

template <class V>
void ErrorCheck<V>::refine(const std::vector<int>& columns) {
  if (is_known_singular()) {
    for (const int column : columns) verdicts_[column].settle(1, 1);
    return;
  }
  Backend& backend = solve_.backend();
  const auto count = static_cast<int>(columns.size());
  const Buffer<V> memory(backend, (solve_.rows() + solve_.unknowns()) * count);
  const Columns<V> residuals{memory.data(), solve_.rows(), count};
  const Columns<V> corrections{residuals[count], solve_.unknowns(), count};
  Index iterations = 0;
  double over_noise = 1;  // The most that a residual is above its perturbation.
  for (int j = 0; j < count; ++j) {
    const int column = columns[j];
    meter().subtract_precisely(b_[column], x_[column], residuals[j]);
    const RowTerms<V> terms = conditioning().terms(meter(), b_[column], x_[column]);
    const std::uint64_t seed = 100 + histories_[column].corrections;
    generate(backend, solve_.rows(), residuals[j],
             PerturbByRounding<V>{terms, noise(seed, solve_.rows()), residuals[j]});
    iterations = std::max(iterations, budget(verdicts_[column]));
    over_noise =
        std::max(over_noise, verdicts_[column].residual().backward.value().componentwise / epsilon<V>);
  }
  // As in a probe, the solve must go far below the part that the perturbation has in each mode.
  const double tolerance = 0.01 / root_of_rows() / std::min(over_noise, 256.0);
  const std::vector<Verdict> outcomes =
      solve_auxiliary(columns.front(), residuals, corrections, tolerance, iterations);
  for (int j = 0; j < count && !is_interrupted_; ++j)
    judge_correction(columns[j], corrections[j], outcomes[j]);
}

/// A gradient says little of the error: weighted rows and large columns hide the rest of it. So the method
/// solves for the residual plus A p, with a known random p. What it finds beside p is the error of x, plus
/// whatever part of p it cannot see.
template <class V>
void ErrorCheck<V>::judge_least_squares(int column) {
  Verdict& verdict = verdicts_[column];
  if (verdict.accept(std::nullopt, std::numeric_limits<double>::infinity())) return;
  Backend& backend = solve_.backend();
  const Index rows = solve_.rows();
  const Index unknowns = solve_.unknowns();
  const Buffer<V> memory(backend, rows + 3 * unknowns);
  V* rhs = memory.data();
  V* known = rhs + rows;
  V* found = known + unknowns;
  V* spare = found + unknowns;

  auto* column_norms = reinterpret_cast<RealOf<V>*>(spare);
  sample_terms<V>(*meter().adjoint, rows, nullptr, {}, meter().weights, column_norms);
  generate(backend, unknowns, known,
           KnownSolution<V>{noise(14, unknowns), x_[column], column_norms,
                            verdict.rhs().weighted / root_of_rows()});
  if (solve_.null_space != nullptr) solve_.null_space->remove_from({known}, {});
  const auto weighted_product = [&](const V* vector) {
    meter().matrix.product.apply({vector}, {rhs}, {});
    return meter().copy(rhs, rhs).norms.weighted;
  };
  const double of_known = weighted_product(known);

  generate(backend, unknowns, spare, Corrected<V>{x_[column], known, -1});
  meter().subtract_precisely(b_[column], spare, rhs);
  const bool goes_to_the_end = verdict.was_in_doubt();
  const double tolerance = goes_to_the_end ? 0 : verdict.tolerance() / 100;
  const Verdict outcome = solve_auxiliary(column, {rhs}, {found}, tolerance, budget(verdict)).front();
  if (is_interrupted_) return;
  generate(backend, unknowns, found, Corrected<V>{found, known, -1});

  const double size =
      std::max(verdict.residual().x_largest, std::sqrt(epsilon<V>) * meter().largest_entry(known));
  const double error = size > 0 ? 2 * meter().largest_entry(found) / size : 0;
  if (verdict.accept(error, error)) return;

  // A solve for the product with what is left finds all of it but its null vectors.
  weighted_product(found);
  solve_auxiliary(column, {rhs}, {spare}, std::sqrt(epsilon<V>), budget(verdict));
  if (is_interrupted_) return;
  generate(backend, unknowns, found, Corrected<V>{found, spare, -1});
  const double visible = 2 * meter().largest_entry(spare) / size;
  const bool is_annihilated = weighted_product(found) <= std::pow(epsilon<V>, 2.0 / 3) * of_known;
  const bool is_null_vector = 2 * visible < error && is_annihilated;
  if (is_null_vector && visible <= verdict.allowed_error() && verdict.meets_requirements())
    return verdict.settle(1, 1);

  double& last = histories_[column].last_correction;
  if (!goes_to_the_end || (verdict.is_backward_stable() && error < last / 2)) {
    if (goes_to_the_end) last = error;
    return verdict.demand(0, error);
  }
  // What is left is the problem's own if A all but annihilates it, and else the method has missed it.
  if (outcome.reason() == StopReason::converged && is_annihilated &&
      (is_null_vector || solve_.rules.has_complete_factors)) {
    verdict.settle(is_null_vector ? 1 : error, error);
  } else {
    verdict.conclude(StopReason::stagnated, error);
  }
}

#define RV_INSTANTIATE(V)                                       \
  template void ErrorCheck<V>::refine(const std::vector<int>&); \
  template void ErrorCheck<V>::judge_least_squares(int);
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
