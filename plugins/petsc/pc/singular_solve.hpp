#pragma once

// PETSc's methods on a singular system. They test M⁻¹r less its part in A's null space, which can vanish
// while r is large if b is not in the range of A.

#include <petscksp.h>

#include "operands/null_spaces.hpp"

namespace resolvent::petsc {

/// Until restore_rhs(), the KSP solves for a copy of b that has no part in the space.
void project_rhs(KSP ksp, MatNullSpace adjoint_null_space);
void restore_rhs(KSP ksp);

/// Checks a success against the recomputed residual. If the method's recurrence has drifted from that, it
/// runs again. If the preconditioner cannot see that residual, the solve becomes a failure, and this returns
/// false.
bool confirm_success(KSP ksp);

}  // namespace resolvent::petsc
