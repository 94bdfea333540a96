#pragma once

// PETSc's assembled matrices as Resolvent's.

#include <vector>

#include "operands/followed_block.hpp"
#include "operands/matrix_types.hpp"
#include "operands/value_tracker.hpp"

namespace resolvent::petsc {

enum class Change {
  none,
  values,
  pattern,  ///< The matrix is then another object.
};

/// A matrix that keeps up with one of PETSc's, of any type that has entries. Its functions are collective.
class FollowedMatrix {
 public:
  explicit FollowedMatrix(Storage storage) : storage_(storage) {}

  /// Takes the values if they have changed.
  Change follow(const Context& context, Mat source);
  /// Takes them in any case.
  Change take(const Context& context, Mat source);

  void forget() { *this = FollowedMatrix(storage_); }

  bool has_matrix() const { return local_.has_matrix(); }
  const SparseMatrix<Number>& matrix() const { return joined_ ? *joined_ : local_.matrix(); }
  /// Whether it is used in place, copied or converted.
  const char* treatment() const;

 private:
  Change follow_blocks(const Context& context, Mat source, Storage storage, bool values_are_new);

  Storage storage_;
  ValueTracker tracker_;
  bool is_converted_ = false;
  AijCopy converted_;
  FollowedBlock local_;
  FollowedBlock off_rank_;
  std::vector<PetscInt> ghost_columns_;
  std::optional<SparseMatrix<Number>> joined_;
};

}  // namespace resolvent::petsc
