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

/// The one that x loses in form(A) x = b, as PETSc's methods have it. A solver knows its vectors, but not a
/// function given with MatNullSpaceSetFunction().
MatNullSpace solutions_null_space(Mat matrix, Form form);

/// The norm of what is left of b, once it has lost its part in the null space of form(A)ᴴ.
double norm_within_range(Mat matrix, MatNullSpace adjoint_null_space, Vec b, Form form);

/// A copy of b, less its part in the space, which must not be null.
Owned<Vec> part_outside(MatNullSpace space, Vec b);

}  // namespace resolvent::petsc
