#include "solver/verdict.hpp"

#include <algorithm>

namespace resolvent::detail {

Verdict::Verdict(const Rules& rules, double rhs_norm, const TrueResidual& residual)
    : rules_(rules),
      rhs_norm_(rhs_norm),
      first_residual_norm_(residual.norm),
      residual_norm_(residual.norm),
      best_residual_norm_(residual.norm),
      slope_(residual.slope),
      best_slope_(slope_.value_or(1)) {
  if (!std::isfinite(rhs_norm) || !std::isfinite(residual.norm)) {
    reason_ = StopReason::not_finite;
  } else if (accepts(rules, rhs_norm, residual)) {
    reason_ = StopReason::converged;
  } else if (rules.max_iterations == 0) {
    reason_ = StopReason::iteration_limit;
  }
}

bool Verdict::accepts(const Rules& rules, double rhs_norm, const TrueResidual& residual) {
  return residual.norm <= rules.absolute_tolerance || residual.norm / rhs_norm <= rules.relative_tolerance ||
         (residual.slope && *residual.slope <= rules.relative_tolerance);
}

bool Verdict::is_behind() const {
  const double target = std::max(rules_.relative_tolerance * rhs_norm_, rules_.absolute_tolerance);
  return rules_.pace.is_missed(iterations_, residual_norm_ / first_residual_norm_,
                               std::max(target / first_residual_norm_, rules_.epsilon));
}

/// The method keeps the pace in its first run, which may be the only one, and review() after that.
Goal Verdict::next_goal() const {
  if (reason_) return {};
  const double reduction =
      std::max(rules_.relative_tolerance / relative_residual(), rules_.absolute_tolerance / residual_norm_);
  // No run gains more than the precision, and trying would end in underflow.
  return {std::max(margin_ * std::min(reduction, 0.999), rules_.epsilon), rules_.max_iterations - iterations_,
          std::max(margin_ * rules_.relative_tolerance, rules_.epsilon) * rules_.matrix_norm,
          iterations_ == 0 ? rules_.pace : Pace{}};
}

void Verdict::review(const Progress& outcome, double starting_norm, const TrueResidual& residual) {
  iterations_ += outcome.iterations;
  if (!std::isfinite(residual.norm)) {
    reason_ = StopReason::not_finite;
    return;
  }
  residual_norm_ = residual.norm;
  slope_ = residual.slope;
  reason_ = accepts(rules_, rhs_norm_, residual) ? StopReason::converged
                                                 : reason_to_give_up(outcome, starting_norm);
  if (!reason_ && iterations_ >= rules_.max_iterations) reason_ = StopReason::iteration_limit;
  if (!reason_ && is_behind()) reason_ = StopReason::too_slow;
  best_residual_norm_ = std::min(best_residual_norm_, residual.norm);
  best_slope_ = std::min(best_slope_, slope_.value_or(1));
  best_starting_norm_ = std::min(best_starting_norm_, starting_norm);
}

std::optional<StopReason> Verdict::reason_to_give_up(const Progress& outcome, double starting_norm) {
  constexpr int fruitless_runs_allowed = 4;
  const double reduction = std::min(residual_norm_ / best_residual_norm_, slope_ ? *slope_ / best_slope_ : 1);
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

void Verdict::review_direct(const TrueResidual& residual) {
  constexpr int useful_solves = 3;  // Refinement in working precision gains all that it can in two steps.
  ++iterations_;
  residual_norm_ = residual.norm;
  if (!std::isfinite(residual.norm)) {
    reason_ = StopReason::not_finite;
  } else if (accepts(rules_, rhs_norm_, residual)) {
    reason_ = StopReason::converged;
  } else if (iterations_ >= useful_solves) {
    reason_ = StopReason::stagnated;
  } else if (iterations_ >= rules_.max_iterations) {
    reason_ = StopReason::iteration_limit;
  }
}

}  // namespace resolvent::detail
