// The estimates that solve for the error itself.

#include "core/launch.hpp"
#include "solver/check/error_check.hpp"
#include "vector/kernels.hpp"

namespace resolvent::detail {

/// As in a probe, the solve must go far below the part that a perturbation by rounding has in each mode.
template <class V>
double ErrorCheck<V>::refinement_tolerance(int column) const {
  const double over_noise = verdicts_[column].residual().backward.value().componentwise / epsilon<V>;
  return 0.01 / root_of_rows() / std::clamp(over_noise, 1.0, 256.0);
}

/// Twice the correction, which bounds the error if each step of refinement at least halves it.
template <class V>
auto ErrorCheck<V>::estimate_from(int column, const V* correction) -> CorrectionEstimate {
  const double x_largest = verdicts_[column].residual().x_largest;
  const FieldScales scales = conditioning().field_scales(meter(), b_[column], x_[column], x_largest);
  const auto sizes = meter().ranks().total(
      reduce(solve_.backend(), solve_.unknowns(), MeasureCorrection<V>{correction, scales}));
  const double overall = 2 * sizes[0].value / x_largest;
  return {.error = {overall, std::max(overall, 2 * sizes[1].value)}, .field_ratio = sizes[2].value};
}

/// An iteration stops by a norm, in which the rounding of a large field hides all of a small one's residual.
/// So the rows in which it has left more than a small share of their own rounding are solved for by
/// themselves.
template <class V>
StopReason ErrorCheck<V>::resolve_small_fields(int column, const V* rhs, V* correction) {
  constexpr int most_passes = 4;
  TrueResidual residual = verdicts_[column].residual();
  Backend& backend = solve_.backend();
  const Buffer<V> rest(backend, solve_.rows());
  const Buffer<V> last(backend, solve_.rows());
  const Buffer<V> more(backend, solve_.unknowns());
  const double share = 0.02 / root_of_rows();
  meter().subtract_precisely(rhs, correction, rest.data());
  generate(backend, rest.size(), rest.data(), Normalised<V>{rest.data(), share});
  for (int pass = 0; pass < most_passes; ++pass) {
    conditioning().add_backward_error(meter(), b_[column], x_[column], rest.data(), residual);
    conditioning().drop_resolved_rows(meter(), rest.data());
    if (meter().copy(rest.data(), last.data()).largest == 0) break;
    const Verdict outcome = solve_auxiliary(column, {last.data()}, {more.data()},
                                            refinement_tolerance(column), budget(verdicts_[column]))
                                .front();
    if (outcome.reason() != StopReason::converged) return outcome.reason().value();
    generate(backend, more.size(), correction, Corrected<V>{correction, more.data(), share});
    meter().subtract_precisely(last.data(), more.data(), rest.data());
  }
  return StopReason::converged;
}

/// Takes the outcome of a solve of A d = rhs. Where that has failed, no digit of x is known.
template <class V>
auto ErrorCheck<V>::complete_correction(int column, const V* rhs, V* correction, const Verdict& outcome)
    -> CorrectionEstimate {
  constexpr double like_sizes = 16;
  StopReason reason = outcome.reason().value();
  if (reason == StopReason::converged) {
    const CorrectionEstimate estimate = estimate_from(column, correction);
    if (solve_.rules.has_complete_factors || estimate.field_ratio <= like_sizes) return estimate;
    reason = resolve_small_fields(column, rhs, correction);
  }
  return reason == StopReason::converged ? estimate_from(column, correction)
                                         : CorrectionEstimate{reason, {1, 1}};
}

/// Few digits may be the method's fault. They are the matrix's if x is as good as factors would make it: by
/// the sizes of its fields if it may be singular, and else entry by entry.
template <class V>
bool ErrorCheck<V>::matrix_limits_digits(int column, double error) {
  if (solve_.rules.has_complete_factors || conditioning().null_vector) return true;
  // A dominant matrix is singular only if a whole part of it floats.
  if (error >= no_digit) return !structure().is_dominant && verdicts_[column].has_least_backward_error();
  return conditioning().entrywise_backward_error(meter(), b_[column], x_[column]) <= 16 * epsilon<V>;
}

/// One draw may miss the mode that a probe has found, so no less than its response to rounding is reported.
template <class V>
bool ErrorCheck<V>::accept_refined(int column, const RelativeSize& error) {
  Verdict& verdict = verdicts_[column];
  const double response =
      std::min(conditioning().amplification.value_or(0) * epsilon<V> / 4, verdict.allowed_error());
  return verdict.accept(std::max(error.overall, response), error.in_a_field);
}

template <class V>
void ErrorCheck<V>::apply_correction(int column, const V* correction, const RelativeSize& error) {
  histories_[column].last_correction = error.in_a_field;
  ++histories_[column].corrections;
  generate(solve_.backend(), solve_.unknowns(), x_[column], Corrected<V>{x_[column], correction, 1});
  verdicts_[column].demand(0, error.overall);
}

template <class V>
void ErrorCheck<V>::blame_method(int column) {
  verdicts_[column].demand(0, 1);
  verdicts_[column].conclude(StopReason::stagnated);
}

/// A residual in twice the precision gives the error of x by itself, and refinement removes that however
/// sensitive x is to rounding (Demmel and others, ACM TOMS 32(2), 2006). The rest of the perturbed correction
/// is that sensitivity. False if the method cannot solve for the error.
template <class V>
bool ErrorCheck<V>::judge_as_stored(int column, V* perturbed) {
  Verdict& verdict = verdicts_[column];
  History& history = histories_[column];
  Backend& backend = solve_.backend();
  const double allowed = std::min(verdict.allowed_error(), no_digit);
  const Buffer<V> r(backend, solve_.rows());
  const Buffer<V> correction(backend, solve_.unknowns());
  meter().subtract_precisely(b_[column], x_[column], r.data());
  // The error that is allowed may show that much less in r than the perturbation does.
  const double tolerance = refinement_tolerance(column) * allowed / no_digit;
  const Verdict outcome =
      solve_auxiliary(column, {r.data()}, {correction.data()}, tolerance, budget(verdict)).front();
  const CorrectionEstimate own = complete_correction(column, r.data(), correction.data(), outcome);
  if (own.outcome != StopReason::converged) return is_interrupted_;

  generate(backend, correction.size(), perturbed, Corrected<V>{perturbed, correction.data(), -1});
  history.sensitivity = history.sensitivity.at_least(estimate_from(column, perturbed).error);
  const RelativeSize error = own.error;
  const RelativeSize both = error.at_least(history.sensitivity);
  if (accept_refined(column, both)) return true;

  // Beside a large residual, only a small sensitivity shows that A is not singular, and a draw may be small
  // by chance.
  constexpr int fewest_draws = 3;
  const bool is_right = error.in_a_field <= allowed;
  const bool needs_draws = both.overall > allowed && both.overall < no_digit && !verdict.meets_requirements();
  if (is_right ? needs_draws && history.corrections + 1 < fewest_draws
               : error.in_a_field < history.last_correction / 2) {
    apply_correction(column, correction.data(), error);
  } else if (is_right && needs_draws) {
    verdict.accept_as_stored(both.overall);
  } else if (is_right || error.in_a_field <= 4 * history.sensitivity.in_a_field ||
             matrix_limits_digits(column, error.overall)) {
    verdict.settle(both.overall, both.in_a_field);
  } else {
    blame_method(column);
  }
  return true;
}

/// A part that floats, with a load too small to show beside the others, grows until its own rounding hides
/// that. A backward error that has only stopped falling hides more.
template <class V>
bool ErrorCheck<V>::rounding_hides_a_load(int column) {
  const TrueResidual& residual = verdicts_[column].residual();
  const double hidden = std::max(epsilon<V>, residual.backward.value().componentwise / 8);
  return hidden * conditioning().field_growth(meter(), b_[column], x_[column], residual.x_largest) >
         std::sqrt(verdicts_[column].tolerance());
}

/// The correction is the error of x, plus the change that rounding A and b would make. It is applied only
/// where the two cannot be told apart, and while it is too large and keeps shrinking.
template <class V>
void ErrorCheck<V>::judge_correction(int column, V* correction, const CorrectionEstimate& estimate) {
  Verdict& verdict = verdicts_[column];
  History& history = histories_[column];
  const TrueResidual residual = verdict.residual();
  // Where rounding x swamps b, x is a null vector, however little it moves. The first bound is cheap, and far
  // too high if the unknowns differ in their units.
  const bool is_swamped =
      residual.rounding * (epsilon<V> / meter().summing_epsilon()) > verdict.rhs().weighted &&
      epsilon<V> * conditioning().norm_of_terms(meter(), x_[column]) > verdict.rhs().weighted;
  const bool is_known = estimate.outcome == StopReason::converged && !is_swamped;
  const RelativeSize error = is_known ? estimate.error : RelativeSize{1, 1};
  // The two parts may cancel by chance, but seldom so well.
  constexpr double cancellation = 32;
  if (cancellation * error.in_a_field <= verdict.allowed_error() && accept_refined(column, error)) return;

  if (is_swamped || (error.in_a_field >= no_digit && rounding_hides_a_load(column)))
    return history.saved_residual ? restore(column) : verdict.conclude(StopReason::singular, 1);
  if (error.overall < no_digit && meter().doubles_precision() && judge_as_stored(column, correction)) return;
  if (accept_refined(column, error)) return;
  if (is_known && error.in_a_field < history.last_correction / 2) {
    if (!history.saved_residual && verdict.meets_requirements() && error.overall >= no_digit)
      save(column, residual);
    return apply_correction(column, correction, error);
  }
  const bool is_cut_short = estimate.outcome == StopReason::iteration_limit &&
                            !verdict.meets_requirements() && !conditioning().null_vector;
  if (is_cut_short || !matrix_limits_digits(column, error.overall)) {
    blame_method(column);
  } else if (error.overall >= no_digit && history.saved_residual) {
    restore(column);  // The corrections were noise along a null vector.
  } else {
    verdict.settle(error.overall, error.in_a_field);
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
  double tolerance = 1;
  const auto perturb = [&](int j, int draw) {
    const int column = columns[j];
    meter().subtract_precisely(b_[column], x_[column], residuals[j]);
    const RowTerms<V> terms = conditioning().terms(meter(), b_[column], x_[column]);
    const std::uint64_t seed = 100 + 1000 * draw + histories_[column].corrections;
    generate(backend, solve_.rows(), residuals[j],
             PerturbByRounding<V>{terms, noise(seed, solve_.rows()), residuals[j]});
  };
  for (int j = 0; j < count; ++j) {
    perturb(j, 0);
    iterations = std::max(iterations, budget(verdicts_[columns[j]]));
    tolerance = std::min(tolerance, refinement_tolerance(columns[j]));
  }
  const std::vector<Verdict> outcomes =
      solve_auxiliary(columns.front(), residuals, corrections, tolerance, iterations);
  for (int j = 0; j < count && !is_interrupted_; ++j) {
    CorrectionEstimate estimate = complete_correction(columns[j], residuals[j], corrections[j], outcomes[j]);
    // One draw in a hundred has less than the tolerance along a null vector, and an iteration then misses it.
    const auto looks_regular = [&] { return !is_interrupted_ && estimate.error.in_a_field < no_digit; };
    const bool may_miss = !solve_.rules.has_complete_factors || conditioning().is_suspect;
    const int draws = may_miss && looks_regular() && rounding_hides_a_load(columns[j]) ? 3 : 1;
    for (int draw = 1; draw < draws && looks_regular(); ++draw) {
      perturb(j, draw);
      const Verdict outcome =
          solve_auxiliary(columns[j], {residuals[j]}, {corrections[j]}, tolerance, iterations).front();
      estimate = complete_correction(columns[j], residuals[j], corrections[j], outcome);
    }
    if (!is_interrupted_) judge_correction(columns[j], corrections[j], estimate);
  }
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
  const Buffer<V> memory(backend, rows + 4 * unknowns);
  V* rhs = memory.data();
  V* known = rhs + rows;
  V* found = known + unknowns;
  V* spare = found + unknowns;

  auto* column_norms = reinterpret_cast<RealOf<V>*>(spare + unknowns);
  sample_terms<V>(*meter().adjoint, rows, nullptr, {}, meter().weights, column_norms);
  const FeltSizes<V> felt{x_[column], column_norms, verdict.rhs().weighted / root_of_rows()};
  generate(backend, unknowns, known, KnownSolution<V>{noise(14, unknowns), felt});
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
  const auto sizes_of = [&](const V* vector) {
    return meter().ranks().total(reduce(backend, unknowns, MeasureAgainstFelt<V>{vector, felt}));
  };
  const auto left = sizes_of(found);
  const double error = size > 0 ? 2 * left[0].value / size : 0;
  // A null vector among unknowns in large units is small beside x, but not beside p.
  if (left[1].value <= verdict.allowed_error() && verdict.accept(error, error)) return;

  // A solve for the product with what is left finds all of it but its null vectors.
  weighted_product(found);
  solve_auxiliary(column, {rhs}, {spare}, std::sqrt(epsilon<V>), budget(verdict));
  if (is_interrupted_) return;
  generate(backend, unknowns, found, Corrected<V>{found, spare, -1});
  const auto seen = sizes_of(spare);
  const double visible = 2 * seen[0].value / size;
  const bool is_annihilated = weighted_product(found) <= std::pow(epsilon<V>, 2.0 / 3) * of_known;
  const bool is_null_vector = (2 * visible < error || 2 * seen[1].value < left[1].value) && is_annihilated;
  if (is_null_vector && visible <= verdict.allowed_error() && verdict.meets_requirements())
    return verdict.settle(1, 1);
  if (verdict.accept(error, error)) return;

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
