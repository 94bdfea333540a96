#pragma once

// A Jacobian whose products are finite differences, as with -snes_mf_operator, is linear to only about half
// the digits. PETSc's methods do not notice, since they never recompute the residual.

#include <petscmat.h>

#include <type_traits>

namespace resolvent::petsc {

/// A relative residual that differences usually allow.
inline constexpr double first_goal_for_differences = std::is_same_v<PetscReal, float> ? 1e-2 : 1e-5;

/// The least ‖b − Ax‖ that the products can confirm near x. It never excuses more than a small share of ‖b‖.
double least_residual_norm(Mat differences, Vec x, double rhs_norm);

}  // namespace resolvent::petsc
