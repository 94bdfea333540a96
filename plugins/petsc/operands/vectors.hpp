#pragma once

// PETSc's vectors as Resolvent's.

#include <petscvec.h>

#include <functional>

#include "resolvent/vector.hpp"
#include "support/owned.hpp"

namespace resolvent::petsc {

/// PetscScalar, under the standard library's name.
using Number = std::conditional_t<std::is_same_v<PetscScalar, PetscReal>, PetscReal, std::complex<PetscReal>>;

double norm_of(Vec vector, ::NormType type = NORM_2);

// These lend this rank's entries for a call. They stay on the GPU if both the vector and the context are
// there.

void reading(const RowLayout& rows, Vec vector, const std::function<void(const Vector<Number>&)>& use);
void modifying(const RowLayout& rows, Vec vector, const std::function<void(Vector<Number>&)>& use);

}  // namespace resolvent::petsc
