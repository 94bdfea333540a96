#pragma once

// PETSc's null spaces as Resolvent's.

#include <petscmat.h>

#include <tuple>

#include "operands/vectors.hpp"
#include "resolvent/dense_matrix.hpp"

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

/// The null space of Aᴴ: the one that the program gave, or else A's own if Aᴴ is found to annihilate that. To
/// assume so would take from b a part that can be solved for.
class AdjointNullSpace {
 public:
  /// Null if it is not known. Only a new matrix, null space or values are examined again. Collective.
  MatNullSpace follow(Mat matrix, bool values_are_new = false);

 private:
  std::tuple<PetscObjectId, PetscObjectState, NullSpaceKey> examined_{-1, 0, {}};
  bool is_shared_ = false;
};

/// The preconditioner's matrix has the first say.
MatNullSpace near_null_space(Mat matrix, Mat preconditioner_matrix);

/// A copy of b, less its part in the space, which must not be null.
OwnedVec part_outside(MatNullSpace space, Vec b);

}  // namespace resolvent::petsc
