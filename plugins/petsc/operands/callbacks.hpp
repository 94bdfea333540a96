#pragma once

// PETSc's operators and preconditioners, as functions that Resolvent calls. The object must outlive their
// use.

#include <petscpc.h>

#include "operands/vectors.hpp"
#include "resolvent/solver.hpp"

namespace resolvent::petsc {

/// Whether MatMultTranspose() works.
bool has_transpose(Mat matrix);

/// Collective.
LinearOperator<Number> operator_of(const Context& context, Mat matrix);

/// It works on the matrix's unknowns.
ShellPreconditioner<Number> shell_of(PC pc, Mat matrix);

}  // namespace resolvent::petsc
