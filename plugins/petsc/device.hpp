#pragma once

// Which device Resolvent works on, and how it takes turns there with PETSc.

#include <petscmat.h>

#include "resolvent/mpi.hpp"

namespace resolvent::petsc {

/// On the matrix's ranks. Where the matrix or the vector is on a GPU, that is the device, unless another kind
/// is named.
Context open_context(mpi::Options wanted, Mat matrix, Vec vector);

/// Waits for PETSc's work on the GPU, since Resolvent has a stream of its own.
void wait_for_petsc();

}  // namespace resolvent::petsc
