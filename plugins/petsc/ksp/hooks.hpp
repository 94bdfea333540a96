#pragma once

// What the plug-in needs of a KSP beyond PETSc's public API. That can register a KSP type, but has no call to
// give the type its functions, or for those to record an outcome.

#include <petscksp.h>

#include <memory>

#include "resolvent/dense_matrix.hpp"
#include "support/owned.hpp"

namespace resolvent::petsc {

/// A KSP type. Its functions may throw.
class KspType {
 public:
  virtual ~KspType() = default;
  virtual void set_from_options() = 0;
  /// Called before the first solve, and after each KSPSetOperators().
  virtual void set_up() = 0;
  virtual void solve(Form form) = 0;
  virtual void solve_columns(Mat b, Mat x, Form form) = 0;
  virtual void view(PetscViewer viewer) const = 0;
  /// Frees all that depends on the matrices.
  virtual void reset() = 0;
  /// Returns the latest iterate: in `place`, or if that is null in a vector that the type keeps.
  virtual Vec build_solution(Vec place) = 0;
  /// One of PETSc's methods, which has run on the preconditioned operator and can tell of its spectrum. Null
  /// if that operator is the identity.
  virtual Owned<KSP> probe_spectrum() = 0;
};

/// The KSP then owns it.
void install(KSP ksp, std::unique_ptr<KspType> type);

/// Sets what KSPGetIterationNumber(), KSPGetResidualNorm() and KSPGetConvergedReason() return.
void set_progress(KSP ksp, PetscInt iterations, PetscReal residual_norm, KSPConvergedReason reason);
void add_to_history(KSP ksp, PetscReal residual_norm);

/// Whether there is a monitor or a residual history.
bool is_watched(KSP ksp);
/// Plain or transposed, for the solve under way or the last one.
Form form_of(KSP ksp);

/// Whether PETSc will scale the matrix after the set-up, for -ksp_diagonal_scale.
bool scales_matrix(KSP ksp);

/// The Aᵀ that -ksp_use_explicittranspose has made, in releases that leave it in A's place. Else null.
Mat lingering_transpose(KSP ksp);

/// The KSP takes a reference.
void replace_rhs(KSP ksp, Vec b);

/// After a solve by one of PETSc's methods, runs it again from x, for the iterations that are left.
void resume(KSP ksp);

enum class Test {
  tolerances,  ///< PETSc's default.
  variant,     ///< PETSc's, with the first residual in place of b, or with a least number of iterations.
  programs,    ///< The program's own.
  none,        ///< All the iterations are to run.
};
Test convergence_test(KSP ksp);
/// Whether reaching the iteration limit is a success.
bool accepts_limit(KSP ksp);
/// Whether the program or an option asked for KSP_NORM_UNPRECONDITIONED, as against PETSc's filling it in.
bool asks_for_plain_norm(KSP ksp);
inline bool is_by_tolerance(KSPConvergedReason reason) {
  return reason == KSP_CONVERGED_RTOL || reason == KSP_CONVERGED_ATOL;
}
KSPConvergedReason ask_test(KSP ksp, PetscInt iterations, PetscReal residual_norm);

}  // namespace resolvent::petsc
