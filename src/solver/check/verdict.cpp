#include "solver/check/verdict.hpp"

#include <algorithm>
#include <utility>

namespace resolvent::detail {

namespace {

constexpr double no_target = std::numeric_limits<double>::infinity();

/// Backward errors, in units of ε. Rounding x leaves up to ½, and the sums of a long row can leave hundreds.
constexpr double least_reachable = 0.125;
constexpr double stable_below = 8;
constexpr double near_rounding_below = 256;

/// Where rows differ little, the two relative residuals differ by a small factor, which should cost no
/// restart.
double equilibrated_tolerance(double tolerance) {
  return std::min(10 * tolerance, std::max(tolerance, std::sqrt(tolerance)));
}

}  // namespace

Verdict::Verdict(const Rules& rules, const ResidualNorms& rhs)
    : rules_(rules),
      rhs_(rhs),
      tolerance_(
          std::max(rules.relative_tolerance, rhs.plain > 0 ? rules.absolute_tolerance / rhs.plain : 0)),
      required_{std::max(rules.relative_tolerance * rhs.plain, rules.absolute_tolerance),
                equilibrated_tolerance(tolerance_) * rhs.weighted},
      owes_a_run_(rules.must_run) {
  if (rules.criterion == Criterion::residual) required_.weighted = no_target;
  if (rules.criterion == Criterion::auxiliary) {
    required_ = {no_target, tolerance_ * rhs.weighted};
    margin_ = 0.8;
  }
  targets_ = required_;
}

double Verdict::allowed_error() const {
  const bool is_single = rules_.epsilon > 1e-10;
  return is_single ? std::max(1e-2, 1e3 * tolerance_) : std::max(1e-4, 1e4 * tolerance_);
}

ResidualNorms Verdict::relative(const ResidualNorms& norms) const {
  return rhs_.plain == 0 ? norms : ResidualNorms{norms.plain / rhs_.plain, norms.weighted / rhs_.weighted};
}

double Verdict::worst_of(const ResidualNorms& norms) const {
  const auto [plain, weighted] = relative(norms);
  return rules_.criterion == Criterion::residual || is_least_squares() ? plain
                                                                       : std::max(plain, weighted / 16);
}

/// A residual that is smaller than its own rounding proves nothing.
bool Verdict::is_within(const ResidualNorms& targets, const TrueResidual& residual) const {
  const double rounding = rules_.criterion == Criterion::error ? residual.rounding : 0;
  return (residual.norms.plain <= targets.plain &&
          std::max(residual.norms.weighted, rounding) <= targets.weighted) ||
         (residual.slope && *residual.slope <= rules_.relative_tolerance);
}

bool Verdict::meets_tolerances(const TrueResidual& residual) const { return is_within(targets_, residual); }

bool Verdict::needs_backward_error(const TrueResidual& residual) const {
  const bool is_near = residual.largest <= near_rounding_below * rules_.epsilon * residual.x_largest;
  const bool is_in_doubt = residual.rounding > std::max(residual.norms.weighted, targets_.weighted);
  return rules_.criterion == Criterion::error && !is_least_squares() && !meets_tolerances(residual) &&
         (is_near || is_in_doubt) && std::isfinite(residual.norms.plain) &&
         (has_begun_ || !owes_a_run_ || residual.norms.plain == 0);
}

/// No term is above the largest entry of x, but all are far below it if that unknown has small units.
bool Verdict::needs_largest_term(const TrueResidual& residual) const {
  return rules_.criterion == Criterion::auxiliary && !is_least_squares() && !meets_tolerances(residual) &&
         residual.largest <= stable_below * rules_.epsilon * residual.x_largest;
}

/// Where factors gain nothing more, no other method would. A tolerance that the last few bits could still
/// meet is worth another run.
bool Verdict::is_down_to_rounding(bool has_stalled) const {
  if (!residual_.backward) return false;
  const double error = residual_.backward->componentwise / rules_.epsilon;
  if (has_stalled) return rules_.has_complete_factors || error <= near_rounding_below;
  const bool may_yet_meet = !was_in_doubt_ && residual_.rounding <= targets_.weighted &&
                            iterations_ < rules_.max_iterations &&
                            wanted_reduction(residual_.norms) * error >= least_reachable;
  return error <= stable_below && !may_yet_meet;
}

bool Verdict::has_least_backward_error() const {
  return residual_.backward && residual_.backward->componentwise <= stable_below * rules_.epsilon;
}

/// Sets the reason, or asks for an estimate, if the residual leaves nothing for another run to do.
bool Verdict::ends_iteration(bool has_stalled) {
  const bool is_met = meets_tolerances(residual_);
  if (rules_.criterion == Criterion::error && rhs_.plain > 0) {
    is_stable_ = is_least_squares() ? has_stalled && was_in_doubt_ : is_down_to_rounding(has_stalled);
    return awaits_estimate_ = is_met || is_stable_ || (is_least_squares() && has_stalled);
  }
  const bool is_at_its_end =
      is_least_squares() ? has_stalled
                         : residual_.largest_term && residual_.largest <= 4 * stable_below * rules_.epsilon *
                                                                              *residual_.largest_term;
  if (is_met || (rules_.criterion == Criterion::auxiliary && is_at_its_end)) reason_ = StopReason::converged;
  if (reason_ && rules_.criterion == Criterion::error) error_ = 0;
  return reason_.has_value();
}

void Verdict::take(const TrueResidual& residual) {
  residual_ = residual;
  if (!std::exchange(has_begun_, true)) {
    first_ = best_ = residual.norms;
    best_slope_ = residual.slope.value_or(1);
  }
  if (!std::isfinite(rhs_.plain) || !std::isfinite(residual.norms.plain))
    return conclude(StopReason::not_finite);
  if (rules_.only_measures && rhs_.plain > 0) return conclude(StopReason::iteration_limit);
  const bool goes_on = owes_a_run_ && residual.norms.plain > 0 && iterations_ < rules_.max_iterations;
  if (!goes_on && !ends_iteration(is_stable_) && iterations_ >= rules_.max_iterations)
    conclude(StopReason::iteration_limit, error_);
}

double Verdict::wanted_reduction(const ResidualNorms& from) const {
  return std::min(targets_.plain / from.plain, targets_.weighted / from.weighted);
}

bool Verdict::is_behind() const {
  const double reached =
      rules_.criterion == Criterion::residual ? residual_.norms.plain / first_.plain : reduction();
  return !was_in_doubt_ && !residual_.backward &&
         rules_.rate_test.is_missed(iterations_, reached, std::max(wanted_reduction(first_), rules_.epsilon));
}

/// The method keeps its rate in its first run, which may be the only one, and review() after that.
Goal Verdict::next_goal() const {
  if (reason_) return {};
  const double epsilon = rules_.epsilon;
  double reduction = margin_ * std::min(wanted_reduction(residual_.norms), 0.999);
  if (residual_.backward) {
    const bool rounding_is_too_large = residual_.rounding > targets_.weighted;
    reduction = std::max(rounding_is_too_large ? 0 : reduction,
                         std::min(margin_ * epsilon / 2 / residual_.backward->componentwise, 0.25));
  } else if (rules_.criterion != Criterion::residual && !is_least_squares()) {
    reduction = std::max(reduction, std::min(0.25 * epsilon * residual_.x_largest / residual_.largest, 0.1));
  }
  // Least squares that is in doubt runs until the method finds its gradient to be rounding.
  const bool runs_to_the_end = is_least_squares() && (was_in_doubt_ || rules_.relative_tolerance == 0);
  const double gradient = runs_to_the_end
                              ? std::numeric_limits<double>::min()
                              : std::max(margin_ * rules_.relative_tolerance, epsilon) * rules_.matrix_norm;
  // No run gains more than the precision, and trying would end in underflow.
  return {std::max(reduction, epsilon), rules_.max_iterations - iterations_, gradient,
          iterations_ == 0 ? rules_.rate_test : RateTest{}};
}

NormShares Verdict::distances() const {
  const double plain = residual_.norms.plain / targets_.plain;
  const double weighted = residual_.norms.weighted / targets_.weighted;
  if (residual_.backward || !std::isfinite(weighted) || !(plain > 0)) return {0, 1};
  return plain >= weighted ? NormShares{1, weighted / plain} : NormShares{plain / weighted, 1};
}

/// An iteration leaves a residual that is spread over all rows, wherever b was.
bool Verdict::plain_norm_steers(double root_mean_square_weight) const {
  return !residual_.backward && targets_.plain * root_mean_square_weight <= targets_.weighted;
}

void Verdict::review(const Progress& outcome, double starting_norm, const TrueResidual& residual) {
  iterations_ += outcome.iterations;
  owes_a_run_ = false;
  if (!std::isfinite(residual.norms.plain)) return conclude(StopReason::not_finite);
  residual_ = residual;
  error_.reset();
  const std::optional<StopReason> failure = reason_to_give_up(outcome, starting_norm);
  // A run of least squares ends by its own test of the gradient, which a restart would only repeat.
  const bool has_ended = outcome.stop == Stop::reached_goal || outcome.stop == Stop::applied;
  if (!ends_iteration(is_least_squares() ? has_ended : fruitless_runs_ > 0)) {
    reason_ = failure;
    if (!reason_ && iterations_ >= rules_.max_iterations) reason_ = StopReason::iteration_limit;
    if (!reason_ && is_behind()) reason_ = StopReason::too_slow;
  }
  best_ = {std::min(best_.plain, residual.open_part().plain),
           std::min(best_.weighted, residual.open_part().weighted)};
  best_slope_ = std::min(best_slope_, residual.slope.value_or(1));
  best_starting_norm_ = std::min(best_starting_norm_, starting_norm);
}

std::optional<StopReason> Verdict::reason_to_give_up(const Progress& outcome, double starting_norm) {
  constexpr int fruitless_runs_allowed = 4;
  const ResidualNorms& open = residual_.open_part();
  const double reduction = std::min({open.plain / best_.plain, open.weighted / best_.weighted,
                                     residual_.slope ? *residual_.slope / best_slope_ : 1});
  bool fruitful = false;
  switch (outcome.stop) {
    case Stop::reached_goal:
      // The recurrence drifted from the true residual. Restart from that, and aim lower each time that it
      // fails.
      fruitful = reduction < 0.9;
      margin_ *= fruitful ? 0.5 : 0.1;
      break;
    case Stop::cycle_ended:
      // Only the norm that the method minimises has to fall from cycle to cycle.
      fruitful = starting_norm < (1 - 1e-6) * best_starting_norm_;
      break;
    case Stop::applied:
      fruitful = reduction < 0.9;
      break;
    case Stop::breakdown:
      // A restart has a new Krylov space, in which the zero need not recur.
      return reduction < 0.5 ? std::nullopt : std::optional(StopReason::breakdown);
    case Stop::running:
      return StopReason::interrupted;
    case Stop::diverged:
      return StopReason::diverged;
    case Stop::indefinite_matrix:
      return StopReason::indefinite_matrix;
    case Stop::indefinite_preconditioner:
      return StopReason::indefinite_preconditioner;
    case Stop::iteration_limit:
      return StopReason::iteration_limit;
    case Stop::too_slow:
      return StopReason::too_slow;
    default:
      return StopReason::not_finite;
  }
  fruitless_runs_ = fruitful ? 0 : fruitless_runs_ + 1;
  return fruitless_runs_ < fruitless_runs_allowed ? std::nullopt : std::optional(StopReason::stagnated);
}

bool Verdict::accept(std::optional<double> error, double field_error) {
  const bool needs_no_estimate = allowed_error() >= 1 && meets_requirements();
  const bool is_accurate =
      field_error <= std::min(allowed_error(), no_digit) && (is_stable_ || meets_requirements());
  if (!needs_no_estimate && !is_accurate) return false;
  conclude(StopReason::converged, error);
  return true;
}

void Verdict::demand(double weighted_norm, double error) {
  targets_.weighted = std::min(targets_.weighted, weighted_norm);
  error_ = std::min(error, 1.0);
  awaits_estimate_ = is_stable_ = false;
  was_in_doubt_ = true;
  owes_a_run_ = is_least_squares();
  margin_ = 0.5;
  fruitless_runs_ = 0;
  best_ = residual_.norms;
  best_starting_norm_ = std::numeric_limits<double>::infinity();
}

void Verdict::settle(double error, double field_error) {
  field_error_ = field_error;
  const bool is_accurate = error <= std::min(allowed_error(), no_digit);
  // A field that has grown along a null vector makes any error look small beside it, while its rounding
  // spoils the others and the residual.
  const bool has_grown = field_error > allowed_error() && equilibrated_residual() > std::sqrt(tolerance_);
  if (meets_requirements() || (is_accurate && !has_grown)) return conclude(StopReason::converged, error);
  is_accurate ? conclude(StopReason::singular, 1) : conclude(StopReason::stagnated, error);
}

void Verdict::accept_as_stored(double sensitivity) {
  sensitivity_ = sensitivity;
  conclude(StopReason::converged, allowed_error());
}

void Verdict::accept_singular(const TrueResidual& residual) {
  residual_ = residual;
  conclude(meets_requirements() ? StopReason::converged : StopReason::singular, 1);
}

void Verdict::conclude(StopReason reason, std::optional<double> error) {
  reason_ = reason;
  awaits_estimate_ = false;
  // Storing x rounds it, whatever its residual.
  error_ = error ? std::optional(*error < 1 ? std::max(*error, rules_.epsilon / 2) : 1.0) : std::nullopt;
}

}  // namespace resolvent::detail
