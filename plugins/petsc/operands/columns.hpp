#pragma once

// PETSc's dense matrices as Resolvent's.

#include <petscmat.h>

#include "operands/vectors.hpp"
#include "resolvent/dense_matrix.hpp"

namespace resolvent::petsc {

// These lend this rank's rows for a call, as those for vectors do.

void reading(const RowLayout& rows, Mat dense, const std::function<void(const DenseMatrix<Number>&)>& use);
void modifying(const RowLayout& rows, Mat dense, const std::function<void(DenseMatrix<Number>&)>& use);

/// Calls `use` with each column of b and the same column of x.
void for_each_column(Mat b, Mat x, const std::function<void(Vec, Vec)>& use);

}  // namespace resolvent::petsc
