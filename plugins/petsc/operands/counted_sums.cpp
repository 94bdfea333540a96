#include "operands/counted_sums.hpp"

#include <petsc/private/matimpl.h>

#include "support/owned.hpp"

namespace resolvent::petsc {

namespace {

using Sum = decltype(_MatOps::axpy);

/// PETSc does not export its function. Nor can a matrix keep it, since PETSc copies operations between
/// matrices.
Sum uncounted_sum() {
  static const Sum sum = [] {
    const Owned<Mat> model(get(MatCreate, PETSC_COMM_SELF));
    check(MatSetSizes(model.get(), 0, 0, 0, 0));
    check(MatSetType(model.get(), MATMPIAIJ));
    return model->ops->axpy;
  }();
  return sum;
}

PetscErrorCode MatAXPY_Resolvent(Mat y, PetscScalar alpha, Mat x, MatStructure pattern) {
  return for_petsc([&] {
    check(uncounted_sum()(y, alpha, x, pattern));
    check(PetscObjectStateIncrease(as_object(y)));
  });
}

}  // namespace

void count_sums_into(Mat matrix) {
  if (matrix->ops->axpy == uncounted_sum()) matrix->ops->axpy = MatAXPY_Resolvent;
}

}  // namespace resolvent::petsc
