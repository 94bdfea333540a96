#include "operands/callbacks.hpp"

namespace resolvent::petsc {

namespace {

using SharedVec = std::shared_ptr<std::remove_pointer_t<Vec>>;

/// x and y in y = A x.
std::pair<SharedVec, SharedVec> vectors_of(Mat matrix, VectorModels models) {
  if (models.x != nullptr && models.b != nullptr)
    return {Owned<Vec>(get(VecDuplicate, models.x)), Owned<Vec>(get(VecDuplicate, models.b))};
  Vec x = nullptr;
  Vec y = nullptr;
  check(MatCreateVecs(matrix, &x, &y));
  return {Owned<Vec>(x), Owned<Vec>(y)};
}

Apply<Number> through(const SharedVec& input, const SharedVec& output, std::function<void(Vec, Vec)> call) {
  return [=, call = std::move(call)](const Vector<Number>& x, Vector<Number>& y) {
    modifying(x.row_layout(), input.get(), [&](Vector<Number>& lent) { lent.copy_from(x); });
    call(input.get(), output.get());
    reading(y.row_layout(), output.get(), [&](const Vector<Number>& lent) {
      y.copy_from(lent);
      y.context().wait();
    });
  };
}

}  // namespace

bool has_transpose(Mat matrix) {
  PetscBool has = PETSC_FALSE;
  PetscBool is_known = PETSC_FALSE;
  PetscBool is_symmetric = PETSC_FALSE;
  check(MatHasOperation(matrix, MATOP_MULT_TRANSPOSE, &has));
  check(MatIsSymmetricKnown(matrix, &is_known, &is_symmetric));
  return has == PETSC_TRUE || (is_known == PETSC_TRUE && is_symmetric == PETSC_TRUE);
}

LinearOperator<Number> operator_of(const Context& context, Mat matrix, VectorModels models) {
  const auto [x, y] = vectors_of(matrix, models);
  LinearOperator<Number> made{
      .context = context,
      .rows = get(VecGetSize, y.get()),
      .cols = get(VecGetSize, x.get()),
      .apply = through(x, y, [matrix](Vec in, Vec out) { check(MatMult(matrix, in, out)); }),
      .row_layout = RowLayout::from_local_rows(context, get(VecGetLocalSize, y.get())),
      .column_layout = RowLayout::from_local_rows(context, get(VecGetLocalSize, x.get()))};
  if (has_transpose(matrix)) {
    made.apply_adjoint =
        through(y, x, [matrix](Vec in, Vec out) { check(MatMultHermitianTranspose(matrix, in, out)); });
  }
  return made;
}

ShellPreconditioner<Number> shell_of(PC pc, Mat matrix, VectorModels models) {
  const SharedVec r = vectors_of(matrix, models).first;
  const SharedVec z = Owned<Vec>(get(VecDuplicate, r.get()));
  const auto adjoint = [pc](Vec in, Vec out) {
    check(VecConjugate(in));
    check(PCApplyTranspose(pc, in, out));
    check(VecConjugate(out));
  };
  return {.apply = through(r, z, [pc](Vec in, Vec out) { check(PCApply(pc, in, out)); }),
          .apply_adjoint = through(r, z, adjoint)};
}

}  // namespace resolvent::petsc
