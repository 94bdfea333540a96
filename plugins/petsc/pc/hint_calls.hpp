#pragma once

// The calls by which programs describe their unknowns to PETSc's multigrid, field split and AMS.

#include <petscpc.h>

namespace resolvent::petsc {

/// Makes them fill in the hints of a PC of our type.
void answer_hint_calls(PC pc);
/// Before the PC takes another type.
PetscErrorCode withdraw_hint_calls(PC pc);

}  // namespace resolvent::petsc
