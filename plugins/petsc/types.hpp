#pragma once

// The types that the plug-in registers.

#include <petscksp.h>

namespace resolvent::petsc {

inline constexpr const char* type_name = "resolvent";

PetscErrorCode KSPCreate_Resolvent(KSP ksp);
PetscErrorCode PCCreate_Resolvent(PC pc);
/// For -pc_factor_mat_solver_type.
void register_factor_package();

}  // namespace resolvent::petsc
