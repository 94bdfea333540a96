#pragma once

// PETSc's null spaces as Resolvent's.

#include <petscmat.h>

#include "resolvent/dense_matrix.hpp"
#include "vectors.hpp"

namespace resolvent::petsc {

/// Tells null spaces apart. All those of only the constants are one, since programs make them anew at each
/// step.
struct NullSpaceKey {
  bool has_constants = false;
  PetscObjectId id = 0;
  friend bool operator==(const NullSpaceKey&, const NullSpaceKey&) = default;
};

// Null stands for no null space.

NullSpaceKey key_of(MatNullSpace space);

/// A column for each vector of the space.
DenseMatrix<Number> basis_of(MatNullSpace space, const RowLayout& rows);

/// Whether A's null space is that of Aᴴ too. To assume so would take from b a part that can be solved for.
bool adjoint_annihilates(Mat matrix, MatNullSpace space);

/// The preconditioner's matrix has the first say.
MatNullSpace near_null_space(Mat matrix, Mat preconditioner_matrix);

/// ‖b‖, less its part in the space.
double norm_outside(MatNullSpace space, Vec b);

}  // namespace resolvent::petsc
