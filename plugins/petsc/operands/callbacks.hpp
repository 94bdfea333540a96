#pragma once

// PETSc's operators and preconditioners, as functions that Resolvent calls. The object must outlive their
// use.

#include <petscpc.h>

#include "operands/vectors.hpp"
#include "resolvent/solver.hpp"

namespace resolvent::petsc {

/// The program's own x and b of A x = b, or null. Its functions get vectors like these, as they do from
/// PETSc's methods: an operator may not know that they lie on a GPU, are nested or belong to a DM.
struct VectorModels {
  Vec x = nullptr;
  Vec b = nullptr;
};

/// Whether MatMultTranspose() works.
bool has_transpose(Mat matrix);

/// Collective.
LinearOperator<Number> operator_of(const Context& context, Mat matrix, VectorModels models);

/// It works on the matrix's unknowns.
ShellPreconditioner<Number> shell_of(PC pc, Mat matrix, VectorModels models);

}  // namespace resolvent::petsc
