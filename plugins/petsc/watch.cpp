#include "watch.hpp"

#include <algorithm>

namespace resolvent::petsc {

namespace {

#if PETSC_VERSION_GE(3, 24, 0)
constexpr KSPConvergedReason least_squares_converged = KSP_CONVERGED_RTOL_NORMAL_EQUATIONS;
#else
constexpr KSPConvergedReason least_squares_converged = KSP_CONVERGED_RTOL_NORMAL;
#endif

KSPConvergedReason failure_for(StopReason reason) {
  switch (reason) {
    case StopReason::iteration_limit:
      return KSP_DIVERGED_ITS;
    case StopReason::diverged:
      return KSP_DIVERGED_DTOL;
    case StopReason::indefinite_matrix:
      return KSP_DIVERGED_INDEFINITE_MAT;
    case StopReason::indefinite_preconditioner:
      return KSP_DIVERGED_INDEFINITE_PC;
    case StopReason::not_finite:
      return KSP_DIVERGED_NANORINF;
    case StopReason::preconditioner_failed:
      return KSP_DIVERGED_PC_FAILED;
    default:
      return KSP_DIVERGED_BREAKDOWN;
  }
}

}  // namespace

Watch::Watch(KSP ksp, double rhs_norm)
    : ksp_(ksp),
      test_(convergence_test(ksp)),
      rhs_norm_(rhs_norm),
      norm_type_(test_ == Test::none || asks_for_plain_norm(ksp) ? NormType::unpreconditioned
                                                                 : NormType::equilibrated) {
  PetscReal relative = 0;
  PetscReal absolute = 0;
  PetscInt max_iterations = 0;
  check(KSPGetTolerances(ksp, &relative, &absolute, nullptr, &max_iterations));
  tolerances_ = {relative, absolute};
  max_iterations_ = max_iterations;
  // With no test, the goal is one that only an exact solution meets.
  goal_ = test_ == Test::none ? Tolerances{} : tolerances_;
}

void Watch::set_goal(Request& request) const {
  request.tolerances = goal_;
  request.max_iterations = max_iterations_;
  request.norm_type = norm_type_;
}

void Watch::attach(Solver<Number>& solver) {
  tests_answer_ = KSP_CONVERGED_ITERATING;
  const Monitor monitor = [this](const Iterate& iterate) { show(iterate); };
  const Heartbeat goes_on = [this](const Iterate& iterate) {
    return iterate.factoring || (tests_answer_ == KSP_CONVERGED_ITERATING &&
                                 earlier_iterations_ + iterate.iteration < max_iterations_);
  };
  // A monitor makes the host wait for every iteration.
  solver.set_monitor(is_watched(ksp_) || asks_test() ? monitor : Monitor());
  solver.set_heartbeat(asks_test() ? goes_on : Heartbeat());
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

KSPConvergedReason Watch::reason_for(const Report& report, double residual_norm) const {
  if (report.converged()) {
    if (test_ == Test::none) return KSP_CONVERGED_ITS;
    if (residual_norm <= tolerances_.absolute) return KSP_CONVERGED_ATOL;
    const bool fits_only = report.method == Method::lsqr && report.relative_residual > tolerances_.relative;
    return fits_only ? least_squares_converged : KSP_CONVERGED_RTOL;
  }
  // A PC knows only of its own rank's failure, but all ranks must give the same reason.
  Mat matrix = nullptr;
  check(KSPGetOperators(ksp_, &matrix, nullptr));
  if (on_any_rank(matrix, get(PCGetFailedReason, get(KSPGetPC, ksp_)) != PC_NOERROR))
    return KSP_DIVERGED_PC_FAILED;
  if (report.reason == StopReason::iteration_limit && accepts_limit(ksp_)) return KSP_CONVERGED_ITS;
  // With no test, a run ends early where more iterations would change nothing.
  const bool is_exact = report.relative_residual <= 100 * PETSC_MACHINE_EPSILON;
  if (test_ == Test::none && (report.reason == StopReason::stagnated || is_exact)) return KSP_CONVERGED_ITS;
  return failure_for(report.reason);
}

/// The test has seen only estimates so far, and a success needs the recomputed residual. Large rows can fool
/// that too, so the solver must then confirm a success by tolerance, at the accuracy that the test accepted.
KSPConvergedReason Watch::judge_by_test(const Report& report, double residual_norm) {
  if (tests_answer_ < 0) return tests_answer_;
  if (std::exchange(is_confirming_, false) && !report.converged()) {
    if (report.reason != StopReason::interrupted) return reason_for(report, residual_norm);
    return accepts_limit(ksp_) ? KSP_CONVERGED_ITS : KSP_DIVERGED_ITS;
  }
  const KSPConvergedReason answer = ask_test(ksp_, static_cast<PetscInt>(earlier_iterations_), residual_norm);
  if (answer == KSP_CONVERGED_ITERATING) return aim_lower(report, residual_norm);
  if (!is_by_tolerance(answer) || report.converged() || norm_type_ == NormType::unpreconditioned)
    return answer;
  constexpr double room_for_rounding = 1.01;
  is_confirming_ = true;
  goal_ = {tolerances_.relative, std::max(tolerances_.absolute, room_for_rounding * residual_norm)};
  return KSP_CONVERGED_ITERATING;
}

/// After a run that left the test wanting more.
KSPConvergedReason Watch::aim_lower(const Report& report, double residual_norm) {
  if (earlier_iterations_ >= max_iterations_) return KSP_DIVERGED_ITS;
  const bool can_go_on =
      (report.converged() || report.reason == StopReason::interrupted) && residual_norm > 0;
  if (!can_go_on) return reason_for(report, residual_norm);
  // A success short of so low a goal means that rounding allows no better, which PETSc's own test must
  // accept.
  const double goal = std::max(goal_.relative * rhs_norm_, goal_.absolute);
  if (report.converged() && goal < std::min<double>(residual_norm, PETSC_MACHINE_EPSILON * rhs_norm_))
    return test_ == Test::variant ? reason_for(report, residual_norm) : KSP_DIVERGED_BREAKDOWN;
  constexpr double tightening = 1.0 / 16;
  goal_ = {tightening * goal_.relative, tightening * goal_.absolute};
  return KSP_CONVERGED_ITERATING;
}

bool Watch::conclude(const Report& report) {
  has_run_ = true;
  earlier_iterations_ += report.iterations;
  const double residual_norm = report.relative_residual * rhs_norm_;
  const KSPConvergedReason reason =
      asks_test() ? judge_by_test(report, residual_norm) : reason_for(report, residual_norm);
  set_progress(ksp_, static_cast<PetscInt>(earlier_iterations_), static_cast<PetscReal>(residual_norm),
               reason);
  return reason != KSP_CONVERGED_ITERATING;
}

}  // namespace resolvent::petsc
