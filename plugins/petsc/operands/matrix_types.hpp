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

/// The blocks of a NEST, or the matrix behind a virtual transpose. Other types have none.
std::vector<Mat> matrices_in(Mat matrix);

/// Whether each rank holds its rows in one or two sequential matrices that give them, as AIJ, BAIJ and SELL
/// do.
bool has_row_blocks(Mat matrix);

struct Blocks {
  Mat local = nullptr;
  Mat off_rank = nullptr;                 ///< Null on one rank.
  const PetscInt* ghost_nodes = nullptr;  ///< The global index of each of its nodes.
  PetscInt node_size = 1;                 ///< In columns.
};
Blocks blocks_of(Mat matrix);
/// The global index of each column of the off-rank block.
std::vector<PetscInt> ghost_columns_of(const Blocks& blocks);

/// The unknowns of each block row and block column of a NEST, which keeps them alive.
struct NestParts {
  std::vector<IS> rows;
  std::vector<IS> columns;
};
NestParts parts_of(Mat nest);

/// An AIJ copy of a matrix that has entries, but no such blocks.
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
