#include "ksp/hooks.hpp"

#include <petsc/private/kspimpl.h>

#include <algorithm>
#include <utility>

#include "support/errors.hpp"

namespace resolvent::petsc {

namespace {

KspType& type_of(KSP ksp) { return *static_cast<KspType*>(ksp->data); }

PetscErrorCode KSPSolve_Resolvent(KSP ksp) {
  return for_petsc([&] { type_of(ksp).solve(form_of(ksp)); });
}

/// Releases without KSPMatSolveTranspose() leave the form of an earlier solve in the KSP.
template <class Ksp>
PetscErrorCode KSPMatSolve_Resolvent(Ksp ksp, Mat b, Mat x) {
  constexpr bool may_transpose = requires { KSPMatSolveTranspose(ksp, b, x); };
  return for_petsc([&] { type_of(ksp).solve_columns(b, x, may_transpose ? form_of(ksp) : Form::plain); });
}

PetscErrorCode KSPComputeExtremeSingularValues_Resolvent(KSP ksp, PetscReal* largest, PetscReal* least) {
  return for_petsc([&] {
    *largest = *least = 1;
    if (const Owned<KSP> probe = type_of(ksp).probe_spectrum())
      check(KSPComputeExtremeSingularValues(probe.get(), largest, least));
  });
}

PetscErrorCode KSPComputeEigenvalues_Resolvent(KSP ksp, PetscInt room, PetscReal* real, PetscReal* imaginary,
                                               PetscInt* count) {
  return for_petsc([&] {
    if (const Owned<KSP> probe = type_of(ksp).probe_spectrum())
      return check(KSPComputeEigenvalues(probe.get(), room, real, imaginary, count));
    *count = std::min<PetscInt>(room, 1);
    std::fill_n(real, *count, 1);
    std::fill_n(imaginary, *count, 0);
  });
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
    Vec built = type_of(ksp).build_solution(place);
    if (solution != nullptr) *solution = built;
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

/// Newer ones have no -ksp_diagonal_scale.
template <class Ksp>
bool has_diagonal_scale(Ksp ksp) {
  if constexpr (requires { ksp->dscale; }) return ksp->dscale == PETSC_TRUE;
  return false;
}

}  // namespace

void install(KSP ksp, std::unique_ptr<KspType> type) {
  ksp->data = type.release();
  ksp->setupnewmatrix = PETSC_TRUE;
  ksp->ops->setfromoptions = KSPSetFromOptions_Resolvent;
  ksp->ops->setup = KSPSetUp_Resolvent;
  ksp->ops->solve = KSPSolve_Resolvent;
  ksp->ops->matsolve = KSPMatSolve_Resolvent;
  ksp->ops->computeextremesingularvalues = KSPComputeExtremeSingularValues_Resolvent;
  ksp->ops->computeeigenvalues = KSPComputeEigenvalues_Resolvent;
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

Form form_of(KSP ksp) { return ksp->transpose_solve == PETSC_TRUE ? Form::transposed : Form::plain; }

bool scales_matrix(KSP ksp) { return has_diagonal_scale(ksp); }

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

}  // namespace resolvent::petsc
