#include "operands/rows.hpp"

#include <limits>

#include "operands/matrix_types.hpp"

namespace resolvent::petsc {

BlockRows::BlockRows(Mat block) {
  check(MatGetSize(block, &rows_, &cols_));
  if (!is_aij(block)) {
    read(block);
    return;
  }
  PetscBool done = PETSC_FALSE;
  check(MatGetRowIJ(block, 0, PETSC_FALSE, PETSC_FALSE, &rows_, &offsets_, &columns_, &done));
  if (done == PETSC_FALSE) throw Unsupported("the matrix does not give its rows");
  lender_ = block;
}

BlockRows::~BlockRows() {
  PetscBool done = PETSC_FALSE;
  if (is_lent())
    std::ignore = MatRestoreRowIJ(lender_, 0, PETSC_FALSE, PETSC_FALSE, &rows_, &offsets_, &columns_, &done);
}

void BlockRows::read(Mat block) {
  MatInfo info;
  check(MatGetInfo(block, MAT_LOCAL, &info));
  if (info.nz_used > static_cast<PetscLogDouble>(std::numeric_limits<PetscInt>::max()))
    throw Unsupported("one rank's part of the matrix has more entries than a PetscInt can count");
  read_offsets_.reserve(rows_ + 1);
  read_columns_.reserve(static_cast<std::size_t>(info.nz_used));
  read_values_.reserve(static_cast<std::size_t>(info.nz_used));
  read_offsets_.push_back(0);
  for (PetscInt row = 0; row < rows_; ++row) {
    PetscInt count = 0;
    const PetscInt* columns = nullptr;
    const PetscScalar* values = nullptr;
    check(MatGetRow(block, row, &count, &columns, &values));
    read_columns_.insert(read_columns_.end(), columns, columns + count);
    read_values_.insert(read_values_.end(), values, values + count);
    read_offsets_.push_back(read_offsets_.back() + count);
    check(MatRestoreRow(block, row, &count, &columns, &values));
  }
  offsets_ = read_offsets_.data();
  columns_ = read_columns_.data();
}

}  // namespace resolvent::petsc
