#pragma once

// Which device Resolvent works on, and how it takes turns there with PETSc.

#include <petscmat.h>

#include <optional>

#include "resolvent/context.hpp"

namespace resolvent::petsc {

/// With no device named, it is PETSc's GPU if the matrix or the vector is there, or else any GPU, or else the
/// CPU.
Context open_context(std::optional<Device> device, Mat matrix, Vec vector);

/// Waits for PETSc's work on the GPU, since Resolvent has a stream of its own.
void wait_for_petsc();

}  // namespace resolvent::petsc
