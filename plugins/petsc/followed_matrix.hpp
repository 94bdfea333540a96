#pragma once

// PETSc's AIJ matrices as Resolvent's.

#include <petscmat.h>

#include <optional>

#include "resolvent/sparse_matrix.hpp"
#include "vectors.hpp"

namespace resolvent::petsc {

/// This rank's rows, in sequential AIJ matrices.
struct Blocks {
  Mat local = nullptr;
};

/// Throws Unsupported if the matrix is not AIJ.
Blocks blocks_of(Mat matrix);

/// A matrix that keeps up with one of PETSc's.
class FollowedMatrix {
 public:
  enum class Storage {
    shared,  ///< It uses PETSc's arrays where they lie on its device, so it must follow before every use.
    copied,  ///< It keeps its values until it follows again.
  };

  explicit FollowedMatrix(Storage storage) : storage_(storage) {}

  /// Returns whether it had to make a new matrix, for a new pattern.
  bool follow(const Context& context, Mat source, bool values_are_new);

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

  Storage storage_;
  Identity identity_;
  std::optional<SparseMatrix<Number>> matrix_;
};

}  // namespace resolvent::petsc
