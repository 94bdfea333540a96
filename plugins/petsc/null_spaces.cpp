#include "null_spaces.hpp"

#include <algorithm>

#include "errors.hpp"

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

double norm_of(Vec vector, NormType type = NORM_2) {
  PetscReal norm = 0;
  check(VecNorm(vector, type, &norm));
  return norm;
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

/// The test is ‖Aᴴn‖ ≤ 100 ε max|aᵢᵢ| ‖n‖ for each vector n of the space.
bool adjoint_annihilates(Mat matrix, MatNullSpace space) {
  PetscInt rows = 0;
  PetscInt cols = 0;
  check(MatGetSize(matrix, &rows, &cols));
  if (space == nullptr || rows != cols) return false;

  Vec made = nullptr;
  check(MatCreateVecs(matrix, &made, nullptr));
  const OwnedVec product(made);
  check(MatGetDiagonal(matrix, product.get()));
  const double rounding = 100 * PETSC_MACHINE_EPSILON * norm_of(product.get(), NORM_INFINITY);
  const auto annihilates = [&](Vec vector) {
    check(MatMultHermitianTranspose(matrix, vector, product.get()));
    return norm_of(product.get()) <= rounding * norm_of(vector);
  };
  const auto [has_constants, vectors] = spanning(space);
  if (!std::ranges::all_of(vectors, annihilates)) return false;
  if (!has_constants) return true;
  const OwnedVec ones(get(VecDuplicate, product.get()));
  check(VecSet(ones.get(), 1));
  return annihilates(ones.get());
}

MatNullSpace near_null_space(Mat matrix, Mat preconditioner_matrix) {
  MatNullSpace space = get(MatGetNearNullSpace, preconditioner_matrix);
  return space != nullptr ? space : get(MatGetNearNullSpace, matrix);
}

double norm_outside(MatNullSpace space, Vec b) {
  if (space == nullptr) return norm_of(b);
  const OwnedVec rest(get(VecDuplicate, b));
  check(VecCopy(b, rest.get()));
  check(MatNullSpaceRemove(space, rest.get()));
  return norm_of(rest.get());
}

}  // namespace resolvent::petsc
