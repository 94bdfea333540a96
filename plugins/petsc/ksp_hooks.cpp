#include "ksp_hooks.hpp"

#include <petsc/private/kspimpl.h>

#include <utility>

#include "errors.hpp"

namespace resolvent::petsc {

namespace {

KspType& type_of(KSP ksp) { return *static_cast<KspType*>(ksp->data); }

PetscErrorCode KSPSolve_Resolvent(KSP ksp) {
  return for_petsc([&] { type_of(ksp).solve(); });
}

template <class OptionItems>  // It differs between releases.
PetscErrorCode KSPSetFromOptions_Resolvent(KSP ksp, OptionItems /*items*/) {
  return for_petsc([&] { type_of(ksp).set_from_options(); });
}

PetscErrorCode KSPView_Resolvent(KSP ksp, PetscViewer viewer) {
  return for_petsc([&] { type_of(ksp).view(viewer); });
}

/// PETSc's default would apply a preconditioner on the right to x again.
PetscErrorCode KSPBuildSolution_Resolvent(KSP ksp, Vec place, Vec* solution) {
  return for_petsc([&] {
    type_of(ksp).require_solution();
    if (place != nullptr) check(VecCopy(ksp->vec_sol, place));
    if (solution != nullptr) *solution = place != nullptr ? place : ksp->vec_sol;
  });
}

PetscErrorCode KSPSetUp_Resolvent(KSP ksp) {
  return for_petsc([&] { type_of(ksp).set_up(); });
}

PetscErrorCode KSPReset_Resolvent(KSP ksp) {
  return for_petsc([&] { type_of(ksp).reset(); });
}

PetscErrorCode KSPDestroy_Resolvent(KSP ksp) {
  delete static_cast<KspType*>(std::exchange(ksp->data, nullptr));
  return PetscErrorCode{};
}

const KSPConvergedDefaultCtx& variants_of(KSP ksp) {
  return *static_cast<const KSPConvergedDefaultCtx*>(ksp->cnvP);
}

/// Older releases have no -ksp_min_it.
template <class Ksp>
bool has_least_iterations(Ksp ksp) {
  if constexpr (requires { ksp->min_it; }) return ksp->min_it > 0;
  return false;
}

}  // namespace

void install(KSP ksp, std::unique_ptr<KspType> type) {
  ksp->data = type.release();
  ksp->setupnewmatrix = PETSC_TRUE;
  ksp->ops->setfromoptions = KSPSetFromOptions_Resolvent;
  ksp->ops->setup = KSPSetUp_Resolvent;
  ksp->ops->solve = KSPSolve_Resolvent;
  ksp->ops->buildsolution = KSPBuildSolution_Resolvent;
  ksp->ops->buildresidual = KSPBuildResidualDefault;
  ksp->ops->view = KSPView_Resolvent;
  ksp->ops->reset = KSPReset_Resolvent;
  ksp->ops->destroy = KSPDestroy_Resolvent;
}

void set_progress(KSP ksp, PetscInt iterations, PetscReal residual_norm, KSPConvergedReason reason) {
  ksp->its = iterations;
  ksp->rnorm = residual_norm;
  ksp->reason = reason;
}

void add_to_history(KSP ksp, PetscReal residual_norm) { check(KSPLogResidualHistory(ksp, residual_norm)); }

bool is_watched(KSP ksp) { return ksp->numbermonitors > 0 || ksp->res_hist != nullptr; }

bool solves_transpose(KSP ksp) { return ksp->transpose_solve == PETSC_TRUE; }

Mat lingering_transpose([[maybe_unused]] KSP ksp) {
#if PETSC_VERSION_LT(3, 26, 0)
  return ksp->transpose.AT;
#else
  return nullptr;
#endif
}

void replace_rhs(KSP ksp, Vec b) {
  check(PetscObjectReference(as_object(b)));
  check(VecDestroy(&ksp->vec_rhs));
  ksp->vec_rhs = b;
}

void resume(KSP ksp) {
  const PetscInt earlier = ksp->its;
  const PetscBool guess_zero = std::exchange(ksp->guess_zero, PETSC_FALSE);
  ksp->max_it -= earlier;
  ksp->reason = KSP_CONVERGED_ITERATING;
  const PetscErrorCode code = ksp->ops->solve(ksp);
  ksp->guess_zero = guess_zero;
  ksp->max_it += earlier;
  ksp->totalits += ksp->its;
  ksp->its += earlier;
  check(code);
}

Test convergence_test(KSP ksp) {
  if (ksp->converged == KSPConvergedSkip || ksp->normtype == KSP_NORM_NONE) return Test::none;
  if (ksp->converged != KSPConvergedDefault) return Test::programs;
  const KSPConvergedDefaultCtx& variants = variants_of(ksp);
  const bool is_variant = variants.initialrtol || variants.mininitialrtol || has_least_iterations(ksp);
  return is_variant ? Test::variant : Test::tolerances;
}

bool accepts_limit(KSP ksp) {
  return convergence_test(ksp) == Test::none ||
         (ksp->converged == KSPConvergedDefault && variants_of(ksp).convmaxits);
}

bool asks_for_plain_norm(KSP ksp) { return ksp->normtype_set == KSP_NORM_UNPRECONDITIONED; }

KSPConvergedReason ask_test(KSP ksp, PetscInt iterations, PetscReal residual_norm) {
  KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
  check(ksp->converged(ksp, iterations, residual_norm, &reason, ksp->cnvP));
  return reason;
}

PetscObjectState state_of(Mat matrix) {
  PetscObjectState state = 0;
  check(PetscObjectStateGet(as_object(matrix), &state));
  return state;
}

}  // namespace resolvent::petsc
