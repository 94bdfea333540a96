#include "ksp/watch.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace resolvent::petsc {

Watch::Watch(KSP ksp, Mat matrix, double rhs_norm, DifferencingFloor& floor)
    : ksp_(ksp), criteria_(ksp), rhs_norm_(rhs_norm), goal_(criteria_.goal()), floor_(floor) {
  if (criteria_.test == Test::tolerances && has_type(matrix, MATMFFD)) {
    differenced_ = matrix;
    goal_.relative = std::max(goal_.relative, floor.safe_share());
  }
}

void Watch::set_goal(Request& request) const {
  request.limits = goal_;
  request.norm_type = criteria_.norm_type;
  request.uses_guess = has_run_ || get(KSPGetInitialGuessNonzero, ksp_) == PETSC_TRUE;
}

void Watch::attach(Solver<Number>& solver) {
  tests_answer_ = KSP_CONVERGED_ITERATING;
  const Monitor monitor = [this](const Iterate& iterate) { show(iterate); };
  const Heartbeat goes_on = [this](const Iterate& iterate) {
    return iterate.factoring || (tests_answer_ == KSP_CONVERGED_ITERATING &&
                                 earlier_iterations_ + iterate.iteration < criteria_.limits.iterations);
  };
  // A monitor makes the host wait for every iteration.
  solver.set_monitor(is_watched(ksp_) || asks_test() ? monitor : Monitor());
  solver.set_heartbeat(asks_test() ? goes_on : Heartbeat());
}

void Watch::detach(Solver<Number>& solver) {
  solver.set_monitor({});
  solver.set_heartbeat({});
}

void Watch::show(const Iterate& iterate) {
  if (has_run_ && iterate.iteration == 0) return;
  const auto iterations = static_cast<PetscInt>(earlier_iterations_ + iterate.iteration);
  const auto residual_norm = static_cast<PetscReal>(iterate.relative_residual * rhs_norm_);
  set_progress(ksp_, iterations, residual_norm, KSP_CONVERGED_ITERATING);
  add_to_history(ksp_, residual_norm);
  check(KSPMonitor(ksp_, iterations, residual_norm));
  if (asks_test() && !is_confirming_ && tests_answer_ == KSP_CONVERGED_ITERATING)
    tests_answer_ = ask_test(ksp_, iterations, residual_norm);
}

/// The test has seen only estimates so far, and a success needs the recomputed residual. Large rows can fool
/// that too, so the solver must then confirm a success by tolerance, at the accuracy that the test accepted.
KSPConvergedReason Watch::judge_by_test(const Report& report, double residual_norm) {
  if (tests_answer_ < 0) return tests_answer_;
  if (std::exchange(is_confirming_, false) && !report.converged()) {
    if (report.reason != StopReason::interrupted) return criteria_.reason_for(report, residual_norm);
    return accepts_limit(ksp_) ? KSP_CONVERGED_ITS : KSP_DIVERGED_ITS;
  }
  const KSPConvergedReason answer = ask_test(ksp_, static_cast<PetscInt>(earlier_iterations_), residual_norm);
  if (answer == KSP_CONVERGED_ITERATING) return aim_lower(report, residual_norm);
  if (!is_by_tolerance(answer) || report.converged() || criteria_.norm_type == NormType::unpreconditioned)
    return answer;
  constexpr double room_for_rounding = 1.01;
  is_confirming_ = true;
  goal_ = {criteria_.limits.relative, std::max(criteria_.limits.absolute, room_for_rounding * residual_norm),
           goal_.iterations};
  return KSP_CONVERGED_ITERATING;
}

/// After a run that left the test wanting more.
KSPConvergedReason Watch::aim_lower(const Report& report, double residual_norm) {
  if (earlier_iterations_ >= criteria_.limits.iterations) return KSP_DIVERGED_ITS;
  const bool can_go_on =
      (report.converged() || report.reason == StopReason::interrupted) && residual_norm > 0;
  if (!can_go_on) return criteria_.reason_for(report, residual_norm);
  // A success short of so low a goal means that rounding allows no better, which PETSc's own test must
  // accept.
  const double goal = std::max(goal_.relative * rhs_norm_, goal_.absolute);
  if (report.converged() && goal < std::min<double>(residual_norm, PETSC_MACHINE_EPSILON * rhs_norm_))
    return criteria_.test == Test::variant ? criteria_.reason_for(report, residual_norm)
                                           : KSP_DIVERGED_BREAKDOWN;
  constexpr double tightening = 1.0 / 16;
  goal_ = {tightening * goal_.relative, tightening * goal_.absolute, goal_.iterations};
  return KSP_CONVERGED_ITERATING;
}

/// No x can have a residual below the error of the product that measures it, so the goal stops there. That
/// error is known only once there is an x.
KSPConvergedReason Watch::judge_differences(const Report& report, double residual_norm) {
  const Limits& wanted = criteria_.limits;
  const bool meets_wish = goal_.relative <= wanted.relative || residual_norm <= wanted.absolute;
  if (report.converged() ? meets_wish : report.reason == StopReason::not_finite)
    return criteria_.reason_for(report, residual_norm);
  floor_.measure(differenced_, get(KSPGetSolution, ksp_), rhs_norm_);
  const double reachable = std::max(wanted.relative, floor_.share());
  if (report.converged() && !has_run_ && reachable < goal_.relative) {
    goal_ = {reachable, wanted.absolute, wanted.iterations - earlier_iterations_};
    return KSP_CONVERGED_ITERATING;
  }
  if (report.converged() || report.relative_residual <= floor_.share()) return stop_at_floor(report);
  return criteria_.reason_for(report, residual_norm);
}

/// The tolerance was not confirmed, so the reason must not name it. A rough x is a success only where
/// Newton's method goes on to test and correct it.
KSPConvergedReason Watch::stop_at_floor(const Report& report) {
  constexpr double loosest_unchecked = 1e-5;  // PETSc's default tolerance.
  const double level = std::max({goal_.relative, floor_.share(), report.relative_residual});
  const bool is_step = serves_newton(differenced_);
  const bool is_accepted = is_step || (report.converged() && level <= loosest_unchecked);
  std::ostringstream text;
  text << std::scientific << std::setprecision(1)
       << "last solve: the finite differences cannot confirm -ksp_rtol " << criteria_.limits.relative
       << ", but only a relative residual of " << level << "\n  "
       << (is_step       ? "x is a step, which the SNES tests"
           : is_accepted ? "x is accepted at that level"
                         : "x is not accepted; raise -ksp_rtol, or give a more accurate operator")
       << "\n";
  shortfall_ = text.str();
  return is_accepted ? KSP_CONVERGED_ITS : KSP_DIVERGED_BREAKDOWN;
}

bool Watch::conclude(const Report& report) {
  earlier_iterations_ += report.iterations;
  const double residual_norm = report.relative_residual * rhs_norm_;
  const KSPConvergedReason reason = asks_test()               ? judge_by_test(report, residual_norm)
                                    : differenced_ != nullptr ? judge_differences(report, residual_norm)
                                                              : criteria_.reason_for(report, residual_norm);
  has_run_ = true;
  set_progress(ksp_, static_cast<PetscInt>(earlier_iterations_), static_cast<PetscReal>(residual_norm),
               reason);
  return reason != KSP_CONVERGED_ITERATING;
}

}  // namespace resolvent::petsc
