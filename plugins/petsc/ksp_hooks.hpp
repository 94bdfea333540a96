#pragma once

// All that the plug-in needs of PETSc beyond its public API. That can register a KSP type, but has no call to
// give the type its functions, or for those to record an outcome.

#include <petscksp.h>

#include <memory>

namespace resolvent::petsc {

/// A KSP type. Its functions may throw.
class KspType {
 public:
  virtual ~KspType() = default;
  virtual void set_from_options() = 0;
  virtual void solve() = 0;
  virtual void view(PetscViewer viewer) const = 0;
  /// Frees all that depends on the matrices.
  virtual void reset() = 0;
  /// Throws if the solution vector does not hold the latest iterate.
  virtual void require_solution() const = 0;
};

/// The KSP then owns it.
void install(KSP ksp, std::unique_ptr<KspType> type);

/// Sets what KSPGetIterationNumber(), KSPGetResidualNorm() and KSPGetConvergedReason() return.
void set_progress(KSP ksp, PetscInt iterations, PetscReal residual_norm, KSPConvergedReason reason);
void add_to_history(KSP ksp, PetscReal residual_norm);

/// Whether there is a monitor or a residual history.
bool is_watched(KSP ksp);
bool solves_transpose(KSP ksp);

enum class Test {
  tolerances,  ///< ‖r‖ ≤ max(rtol ‖b‖, atol)
  none,        ///< Reaching the iteration limit is a success.
  programs,    ///< The program's own, or a variant of PETSc's.
};
Test convergence_test(KSP ksp);
KSPConvergedReason ask_test(KSP ksp, PetscInt iterations, PetscReal residual_norm);

/// Rises whenever the values may have changed.
PetscObjectState state_of(Mat matrix);

}  // namespace resolvent::petsc
