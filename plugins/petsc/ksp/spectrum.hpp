#pragma once

// Estimates of the preconditioned operator's spectrum. Resolvent's methods restart from recomputed residuals,
// and may change on the way, so the Lanczos or Arnoldi process is run again when an estimate is asked for.

#include <petscksp.h>

#include <functional>

#include "support/owned.hpp"

namespace resolvent::petsc {

struct KrylovProcess {
  Mat matrix = nullptr;
  std::function<void(Vec r, Vec z)> precondition;
  bool is_definite = false;  ///< Both the matrix and the preconditioner.
  Vec start = nullptr;       ///< Null stands for a random vector.
  Index steps = 0;
};

/// PETSc's CG or GMRES, after those steps. It serves only to be asked for singular values or eigenvalues.
Owned<KSP> run_for_spectrum(const KrylovProcess& process);

}  // namespace resolvent::petsc
