#pragma once

// Which device Resolvent works on, and how it takes turns there with PETSc.

#include <petscmat.h>

#include <optional>

#include "resolvent/mpi.hpp"

namespace resolvent::petsc {

/// Keeps a context across KSPReset() and its kin, since opening one can cost more than a solve.
class KeptContext {
 public:
  /// On the matrix's ranks. Where the matrix's own vectors or the one given are on a GPU, that is the device,
  /// unless another kind is named. Collective.
  const Context& open(mpi::Options wanted, Mat matrix, Vec vector = nullptr);

 private:
  std::optional<Context> context_;
  mpi::Options opened_;
  bool is_on_petscs_gpu_ = false;
};

/// Waits for PETSc's work on the GPU, since Resolvent has a stream of its own.
void wait_for_petsc();

}  // namespace resolvent::petsc
