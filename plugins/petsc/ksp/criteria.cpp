#include "ksp/criteria.hpp"

#include <algorithm>
#include <cmath>

#include "support/ranks.hpp"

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

/// Older releases store what an option gives, be it a marker such as PETSC_DEFAULT or a tolerance of 1.
Limits limits_of(KSP ksp) {
  constexpr Limits petscs_defaults{.relative = 1e-5, .absolute = 0, .iterations = 10'000};
  PetscReal relative = 0;
  PetscReal absolute = 0;
  PetscInt iterations = 0;
  check(KSPGetTolerances(ksp, &relative, &absolute, nullptr, &iterations));
  return {relative < 0 ? petscs_defaults.relative : std::min<double>(relative, std::nextafter(1.0, 0.0)),
          absolute < 0 ? petscs_defaults.absolute : absolute,
          iterations < 0 ? petscs_defaults.iterations : iterations};
}

Criteria::Criteria(KSP of)
    : ksp(of),
      test(convergence_test(of)),
      norm_type(test == Test::none || asks_for_plain_norm(of) ? NormType::unpreconditioned
                                                              : NormType::equilibrated),
      limits(limits_of(of)) {}

KSPConvergedReason Criteria::reason_for(const Report& report, double residual_norm) const {
  if (report.converged()) {
    if (test == Test::none) return KSP_CONVERGED_ITS;
    if (residual_norm <= limits.absolute) return KSP_CONVERGED_ATOL;
    const bool fits_only = report.method == Method::lsqr && report.relative_residual > limits.relative;
    return fits_only ? least_squares_converged : KSP_CONVERGED_RTOL;
  }
  // A PC knows only of its own rank's failure, but all ranks must give the same reason.
  if (on_any_rank(ranks_of(ksp), get(PCGetFailedReason, get(KSPGetPC, ksp)) != PC_NOERROR))
    return KSP_DIVERGED_PC_FAILED;
  if (report.reason == StopReason::iteration_limit && accepts_limit(ksp)) return KSP_CONVERGED_ITS;
  // With no test, a run ends early where more iterations would change nothing.
  const bool is_exact = report.relative_residual <= 100 * PETSC_MACHINE_EPSILON;
  if (test == Test::none && (report.reason == StopReason::stagnated || is_exact)) return KSP_CONVERGED_ITS;
  return failure_for(report.reason);
}

const char* Criteria::view() const {
  if (test == Test::none) return "test: none\n";
  return norm_type == NormType::unpreconditioned
             ? "test: the residual alone\n"
             : "test: the residual, the equilibrated residual and the estimated error\n";
}

}  // namespace resolvent::petsc
