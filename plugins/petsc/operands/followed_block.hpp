#pragma once

#include <petscmat.h>

#include <optional>

#include "operands/vectors.hpp"
#include "resolvent/sparse_matrix.hpp"

namespace resolvent::petsc {

enum class Storage {
  shared,  ///< PETSc's arrays are used if they lie on our device, and must be followed before each use.
  copied,  ///< The values stay as they are until they are followed again.
};

/// A matrix on one rank that keeps up with one of PETSc's sequential AIJ, BAIJ or SELL matrices.
class FollowedBlock {
 public:
  /// Returns whether it had to make a new matrix, for a new pattern or for other shared arrays.
  bool follow(const Context& context, Mat block, Storage storage, bool values_are_new);

  bool has_matrix() const { return matrix_.has_value(); }
  const SparseMatrix<Number>& matrix() const { return matrix_.value(); }
  bool is_shared() const { return identity_.shared.values != nullptr; }

  struct Arrays {
    const PetscInt* columns = nullptr;
    PetscScalar* values = nullptr;
    friend bool operator==(const Arrays&, const Arrays&) = default;
  };

 private:
  /// PETSc's count of changes to a pattern starts again where it replaces a matrix's insides.
  struct Identity {
    PetscObjectId id = 0;
    PetscObjectState pattern_state = 0;
    const PetscInt* host_columns = nullptr;
    Index entries = 0;
    Arrays shared;
    friend bool operator==(const Identity&, const Identity&) = default;
  };

  Identity identity_;
  std::optional<SparseMatrix<Number>> matrix_;
};

}  // namespace resolvent::petsc
