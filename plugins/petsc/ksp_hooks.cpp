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

PetscErrorCode KSPSetUp_Resolvent(KSP /*ksp*/) { return PetscErrorCode{}; }  // The first solve sets up.

PetscErrorCode KSPReset_Resolvent(KSP ksp) {
  return for_petsc([&] { type_of(ksp).reset(); });
}

PetscErrorCode KSPDestroy_Resolvent(KSP ksp) {
  delete static_cast<KspType*>(std::exchange(ksp->data, nullptr));
  return PetscErrorCode{};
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

Test convergence_test(KSP ksp) {
  if (ksp->converged == KSPConvergedSkip || ksp->normtype == KSP_NORM_NONE) return Test::none;
  if (ksp->converged != KSPConvergedDefault) return Test::programs;
  const auto& variants = *static_cast<const KSPConvergedDefaultCtx*>(ksp->cnvP);
  if (variants.initialrtol || variants.mininitialrtol || has_least_iterations(ksp)) return Test::programs;
  return variants.convmaxits ? Test::none : Test::tolerances;
}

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
