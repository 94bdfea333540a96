#include "operands/null_spaces.hpp"

#include "operands/callbacks.hpp"
#include "operands/matrix_types.hpp"
#include "operands/value_tracker.hpp"
#include "support/ranks.hpp"

namespace resolvent::petsc {

namespace {

struct Spanning {
  bool has_constants = false;
  std::span<const Vec> vectors;
};

Spanning spanning(MatNullSpace space) {
  PetscBool has_constants = PETSC_FALSE;
  PetscInt count = 0;
  const Vec* vectors = nullptr;
  if (space != nullptr) check(MatNullSpaceGetVecs(space, &has_constants, &count, &vectors));
  return {has_constants == PETSC_TRUE, {vectors, vectors + count}};
}

/// The part of v in the space, scaled so that its largest entry is 1. The second pass removes the rounding
/// errors of the first, which are relative to v.
Owned<Vec> part_inside(MatNullSpace space, Vec v) {
  Owned<Vec> part(get(VecDuplicate, v));
  check(VecCopy(v, part.get()));
  for (int pass = 0; pass < 2; ++pass) check(VecAXPY(part.get(), -1, part_outside(space, part.get()).get()));
  if (const double largest = norm_of(part.get(), NORM_INFINITY); largest > 0)
    check(VecScale(part.get(), static_cast<PetscReal>(1 / largest)));
  return part;
}

/// For a random w, and its part n in the space, the test is |Aᴴn| ≤ 200 ε (|Aᴴw| + |diag A|) in each entry.
/// The bracket stands for the size of that column, so that a few large rows cannot hide the others.
bool adjoint_annihilates(Mat matrix, MatNullSpace space) {
  PetscInt rows = 0;
  PetscInt cols = 0;
  check(MatGetSize(matrix, &rows, &cols));
  if (rows != cols) return false;

  Vec made = nullptr;
  check(MatCreateVecs(matrix, &made, nullptr));
  const Owned<Vec> random(made);
  check(VecSetRandom(random.get(), nullptr));
  const Owned<Vec> excess(get(VecDuplicate, made));
  check(MatMultHermitianTranspose(matrix, part_inside(space, random.get()).get(), excess.get()));
  check(VecAbs(excess.get()));

  const Owned<Vec> size(get(VecDuplicate, made));
  const auto allow_rounding = [&] {
    check(VecAbs(size.get()));
    check(VecAXPY(excess.get(), -200 * PETSC_MACHINE_EPSILON, size.get()));
  };
  check(MatMultHermitianTranspose(matrix, random.get(), size.get()));
  allow_rounding();
  check(MatGetDiagonal(matrix, size.get()));
  allow_rounding();
  PetscReal largest = 0;
  check(VecMax(excess.get(), nullptr, &largest));
  return largest <= 0;
}

bool can_be_examined(Mat matrix) {
  PetscBool has_diagonal = PETSC_FALSE;
  check(MatHasOperation(matrix, MATOP_GET_DIAGONAL, &has_diagonal));
  return has_diagonal == PETSC_TRUE && has_entries(matrix) && has_transpose(matrix);
}

/// Only an operator is taken at its word. Programs also declare matrices symmetric that have Dirichlet rows.
bool is_declared_hermitian(Mat matrix) {
  PetscBool is_known = PETSC_FALSE;
  PetscBool is_hermitian = PETSC_FALSE;
  check(MatIsHermitianKnown(matrix, &is_known, &is_hermitian));
  return is_known == PETSC_TRUE && is_hermitian == PETSC_TRUE && !has_entries(matrix);
}

}  // namespace

NullSpaceKey key_of(MatNullSpace space) {
  const auto [has_constants, vectors] = spanning(space);
  return {has_constants, vectors.empty() ? 0 : get(PetscObjectGetId, as_object(space))};
}

DenseMatrix<Number> basis_of(MatNullSpace space, const RowLayout& rows) {
  const Spanning given = spanning(space);
  const Index count = std::ssize(given.vectors);
  DenseMatrix<Number> basis(rows, count + (given.has_constants ? 1 : 0));
  for (Index j = 0; j < count; ++j)
    reading(rows, given.vectors[j], [&](const Vector<Number>& vector) { basis.column(j).copy_from(vector); });
  if (given.has_constants) basis.column(count).set(1);
  return basis;
}

MatNullSpace AdjointNullSpace::follow(Mat matrix, bool values_are_new) {
  if (MatNullSpace given = get(MatGetTransposeNullSpace, matrix)) return given;
  MatNullSpace own = get(MatGetNullSpace, matrix);
  if (own != nullptr && is_declared_hermitian(matrix)) return own;
  if (own == nullptr || !can_be_examined(matrix)) {
    *this = {};
    return nullptr;
  }
  const std::tuple now(get(PetscObjectGetId, as_object(matrix)), state_of(matrix), key_of(own));
  if (on_any_rank(ranks_of(matrix), values_are_new || now != examined_))
    is_shared_ = adjoint_annihilates(matrix, own);
  examined_ = now;
  return is_shared_ ? own : nullptr;
}

MatNullSpace near_null_space(Mat matrix, Mat preconditioner_matrix) {
  MatNullSpace space = get(MatGetNearNullSpace, preconditioner_matrix);
  return space != nullptr ? space : get(MatGetNearNullSpace, matrix);
}

/// The space that a program gives for the transpose is that of Aᴴ, which for complex numbers is not that of
/// Aᵀ.
MatNullSpace solutions_null_space(Mat matrix, Form form) {
  if (form == Form::plain) return get(MatGetNullSpace, matrix);
  return std::is_same_v<PetscScalar, PetscReal> ? get(MatGetTransposeNullSpace, matrix) : nullptr;
}

double norm_within_range(Mat matrix, MatNullSpace adjoint_null_space, Vec b, Form form) {
  MatNullSpace beyond_range = form == Form::plain ? adjoint_null_space : get(MatGetNullSpace, matrix);
  if (beyond_range == nullptr) return norm_of(b);
  const Owned<Vec> oriented(get(VecDuplicate, b));
  check(VecCopy(b, oriented.get()));
  if (form != Form::plain) check(VecConjugate(oriented.get()));
  return norm_of(part_outside(beyond_range, oriented.get()).get());
}

/// Twice, as b may lie mostly in the space.
Owned<Vec> part_outside(MatNullSpace space, Vec b) {
  Owned<Vec> rest(get(VecDuplicate, b));
  check(VecCopy(b, rest.get()));
  for (int pass = 0; pass < 2; ++pass) check(MatNullSpaceRemove(space, rest.get()));
  return rest;
}

}  // namespace resolvent::petsc
