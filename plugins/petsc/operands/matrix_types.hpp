#pragma once

// The kinds of matrix that PETSc has, and the way from each to AIJ.

#include <petscmat.h>

#include <vector>

#include "support/owned.hpp"

namespace resolvent::petsc {

/// Sequential or MPI, or a subtype.
bool is_aij(Mat matrix);

/// Whether it holds its entries, as against an operator that only multiplies. A NEST does if all its blocks
/// do.
bool has_entries(Mat matrix);

/// This rank's rows of an AIJ matrix, in sequential AIJ matrices.
struct Blocks {
  Mat local = nullptr;
  Mat off_rank = nullptr;                   ///< Null on one rank.
  const PetscInt* ghost_columns = nullptr;  ///< The global index of each of its columns.
};
Blocks blocks_of(Mat aij);

/// The unknowns of each block row and block column of a NEST, which keeps them alive.
struct NestParts {
  std::vector<IS> rows;
  std::vector<IS> columns;
};
NestParts parts_of(Mat nest);

/// An AIJ copy of a matrix of another type that has entries.
class AijCopy {
 public:
  /// Takes the source's current values. Collective.
  Mat update(Mat source);
  /// Whether the next update() can write into this copy, so that it is worth keeping.
  bool is_reusable() const { return is_reusable_; }

 private:
  Owned<Mat> copy_;
  PetscObjectId source_id_ = 0;
  PetscObjectState pattern_state_ = 0;
  bool is_reusable_ = false;
};

}  // namespace resolvent::petsc
