#include "pc/singular_solve.hpp"

#include <algorithm>

#include "ksp/hooks.hpp"
#include "support/errors.hpp"

namespace resolvent::petsc {

namespace {

/// The KSP holds the program's b under this name, so that an error in between leaks nothing.
constexpr const char* programs_rhs = "ResolventRhs";

/// ‖A M⁻¹ v‖ / ‖v‖
double preconditioned_gain(KSP ksp, Mat matrix, Vec v) {
  const Owned<Vec> z(get(VecDuplicate, v));
  const Owned<Vec> product(get(VecDuplicate, v));
  check(PCApply(get(KSPGetPC, ksp), v, z.get()));
  check(MatMult(matrix, z.get(), product.get()));
  return norm_of(product.get()) / norm_of(v);
}

}  // namespace

void project_rhs(KSP ksp, MatNullSpace adjoint_null_space) {
  Vec b = get(KSPGetRhs, ksp);
  check(PetscObjectCompose(as_object(ksp), programs_rhs,
                           adjoint_null_space != nullptr ? as_object(b) : nullptr));
  if (adjoint_null_space != nullptr) replace_rhs(ksp, part_outside(adjoint_null_space, b).get());
}

void restore_rhs(KSP ksp) {
  PetscObject b = nullptr;
  check(PetscObjectQuery(as_object(ksp), programs_rhs, &b));
  if (b == nullptr) return;
  replace_rhs(ksp, reinterpret_cast<Vec>(b));
  check(PetscObjectCompose(as_object(ksp), programs_rhs, nullptr));
}

/// Multigrid's coarsest solve magnifies rounding if A is singular and not Hermitian, hence the drift.
bool confirm_success(KSP ksp) {
  constexpr double margin = 10;
  if (convergence_test(ksp) != Test::tolerances) return true;
  Mat matrix = nullptr;
  PetscReal relative = 0;
  PetscReal absolute = 0;
  check(KSPGetOperators(ksp, &matrix, nullptr));
  check(KSPGetTolerances(ksp, &relative, &absolute, nullptr, nullptr));
  Vec b = get(KSPGetRhs, ksp);
  const Owned<Vec> r(get(VecDuplicate, b));

  for (PetscInt earlier = -1; is_by_tolerance(get(KSPGetConvergedReason, ksp)); resume(ksp)) {
    check(MatMult(matrix, get(KSPGetSolution, ksp), r.get()));
    check(VecAYPX(r.get(), -1, b));
    const double residual_norm = norm_of(r.get());
    if (residual_norm <= margin * std::max<double>(relative * norm_of(b), absolute)) break;
    const PetscInt iterations = get(KSPGetIterationNumber, ksp);
    if (margin * preconditioned_gain(ksp, matrix, r.get()) < preconditioned_gain(ksp, matrix, b)) {
      set_progress(ksp, iterations, static_cast<PetscReal>(residual_norm), KSP_DIVERGED_BREAKDOWN);
      return false;
    }
    // A run with no iterations has found that the recomputed residual passes PETSc's test.
    if (std::exchange(earlier, iterations) == iterations) break;
  }
  return true;
}

}  // namespace resolvent::petsc
