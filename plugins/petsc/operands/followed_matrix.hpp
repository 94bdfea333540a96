#pragma once

// PETSc's AIJ matrices as Resolvent's.

#include "operands/followed_block.hpp"

namespace resolvent::petsc {

/// This rank's rows, in sequential AIJ matrices.
struct Blocks {
  Mat local = nullptr;
  Mat off_rank = nullptr;                   ///< Null on one rank.
  const PetscInt* ghost_columns = nullptr;  ///< The global index of each of its columns.
};

bool is_aij(Mat matrix);

/// Throws Unsupported if the matrix is not AIJ.
Blocks blocks_of(Mat matrix);

/// Whether it holds on any of the matrix's ranks.
bool on_any_rank(Mat matrix, bool holds);

/// A matrix that keeps up with one of PETSc's.
class FollowedMatrix {
 public:
  explicit FollowedMatrix(Storage storage) : local_(storage), off_rank_(storage) {}

  /// Returns whether it had to make a new matrix, for a new pattern. Collective.
  bool follow(const Context& context, Mat source, bool values_are_new);

  const SparseMatrix<Number>& matrix() const { return joined_ ? *joined_ : local_.matrix(); }
  bool is_shared() const { return local_.is_shared(); }

 private:
  FollowedBlock local_;
  FollowedBlock off_rank_;
  std::optional<SparseMatrix<Number>> joined_;
  PetscObjectState pattern_state_ = 0;
};

}  // namespace resolvent::petsc
