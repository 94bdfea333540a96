#pragma once

#include <petscmat.h>

namespace resolvent::petsc {

/// PETSc does not count MatAXPY() with the same pattern as a change to a parallel AIJ matrix, so that a PC
/// would keep the factors of the old values. From now on this matrix counts it.
void count_sums_into(Mat matrix);

}  // namespace resolvent::petsc
