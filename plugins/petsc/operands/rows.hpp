#pragma once

// The rows of one of PETSc's sequential matrices, on the host.

#include <petscmat.h>

#include <span>
#include <vector>

#include "resolvent/types.hpp"

namespace resolvent::petsc {

/// An AIJ matrix lends its pattern, which it has on the host wherever the values are. Any other is read row
/// by row, with its values.
class BlockRows {
 public:
  explicit BlockRows(Mat block);
  BlockRows(const BlockRows&) = delete;
  BlockRows& operator=(const BlockRows&) = delete;
  ~BlockRows();

  Index rows() const { return rows_; }
  Index cols() const { return cols_; }
  Index entries() const { return offsets_[rows_]; }
  std::span<const PetscInt> offsets() const { return {offsets_, offsets_ + rows_ + 1}; }
  std::span<const PetscInt> columns() const { return {columns_, columns_ + entries()}; }

  bool is_lent() const { return lender_ != nullptr; }
  /// Unless it is lent.
  std::span<const PetscScalar> values() const { return read_values_; }

 private:
  void read(Mat block);

  Mat lender_ = nullptr;
  PetscInt rows_ = 0;
  PetscInt cols_ = 0;
  const PetscInt* offsets_ = nullptr;
  const PetscInt* columns_ = nullptr;
  std::vector<PetscInt> read_offsets_;
  std::vector<PetscInt> read_columns_;
  std::vector<PetscScalar> read_values_;
};

}  // namespace resolvent::petsc
