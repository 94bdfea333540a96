#include "factor/hooks.hpp"

#include <petsc/private/matimpl.h>

#include <utility>

#include "support/owned.hpp"
#include "support/ranks.hpp"
#include "types.hpp"

namespace resolvent::petsc {

namespace {

FactorType& type_of(Mat factors) { return *static_cast<FactorType*>(factors->data); }

PetscErrorCode MatCholeskyFactorSymbolic_Resolvent(Mat factors, Mat matrix, IS order,
                                                   const MatFactorInfo* info) {
  return for_petsc([&] {
    factors->assembled = PETSC_FALSE;
    factors->factorerrortype = MAT_FACTOR_NOERROR;
    type_of(factors).analyse(matrix, order, *info);
  });
}

/// The pivoting chooses the order of the rows.
PetscErrorCode MatLUFactorSymbolic_Resolvent(Mat factors, Mat matrix, IS /*rows*/, IS columns,
                                             const MatFactorInfo* info) {
  return MatCholeskyFactorSymbolic_Resolvent(factors, matrix, columns, info);
}

/// As with PETSc's own factors, a lost pivot is an error only on request.
PetscErrorCode MatFactorNumeric_Resolvent(Mat factors, Mat matrix, const MatFactorInfo* info) {
  return for_petsc([&] {
    factors->assembled = PETSC_TRUE;
    factors->factorerrortype = MAT_FACTOR_OTHER;
    try {
      type_of(factors).factor(matrix, *info);
      factors->factorerrortype = MAT_FACTOR_NOERROR;
    } catch (const FactorisationError& error) {
      factors->factorerrortype = MAT_FACTOR_NUMERIC_ZEROPIVOT;
      factors->factorerror_zeropivot_row = static_cast<PetscInt>(error.column());
      factors->factorerror_zeropivot_value = 0;
      if (matrix->erroriffailure == PETSC_TRUE) throw;
    }
  });
}

template <Form form>
PetscErrorCode MatSolve_Resolvent(Mat factors, Vec b, Vec x) {
  return for_petsc([&] { type_of(factors).solve(b, x, form); });
}

template <Form form>
PetscErrorCode MatMatSolve_Resolvent(Mat factors, Mat b, Mat x) {
  return for_petsc([&] { type_of(factors).solve_columns(b, x, form); });
}

/// A zero eigenvalue is a lost pivot.
PetscErrorCode MatGetInertia_Resolvent(Mat factors, PetscInt* negative, PetscInt* zero, PetscInt* positive) {
  return for_petsc([&] {
    const Inertia inertia = type_of(factors).inertia();
    if (negative != nullptr) *negative = static_cast<PetscInt>(inertia.negative);
    if (zero != nullptr) *zero = 0;
    if (positive != nullptr) *positive = static_cast<PetscInt>(inertia.positive);
  });
}

PetscErrorCode MatGetInfo_Resolvent(Mat factors, MatInfoType scope, MatInfo* info) {
  const FactorSize size = type_of(factors).size();
  const Index entries = scope == MAT_LOCAL ? size.own : scope == MAT_GLOBAL_MAX ? size.largest : size.total;
  *info = {};
  info->block_size = 1;
  info->nz_used = info->nz_allocated = static_cast<PetscLogDouble>(entries);
  if (size.of_matrix > 0)
    info->fill_ratio_needed =
        static_cast<PetscLogDouble>(size.total) / static_cast<PetscLogDouble>(size.of_matrix);
  return PetscErrorCode{};
}

PetscErrorCode MatView_Resolvent(Mat factors, PetscViewer viewer) {
  return for_petsc([&] { type_of(factors).view(viewer); });
}

PetscErrorCode MatFactorGetSolverType_Resolvent(Mat /*factors*/, MatSolverType* type) {
  *type = type_name;
  return PetscErrorCode{};
}

constexpr const char* solver_type_call = "MatFactorGetSolverType_C";

PetscErrorCode MatDestroy_Resolvent(Mat factors) {
  delete static_cast<FactorType*>(std::exchange(factors->data, nullptr));
  return PetscObjectComposeFunction(as_object(factors), solver_type_call, NULL);
}

void set_operations(_MatOps& operations) {
  operations.lufactorsymbolic = operations.ilufactorsymbolic = MatLUFactorSymbolic_Resolvent;
  operations.choleskyfactorsymbolic = operations.iccfactorsymbolic = MatCholeskyFactorSymbolic_Resolvent;
  operations.lufactornumeric = operations.choleskyfactornumeric = MatFactorNumeric_Resolvent;
  operations.solve = MatSolve_Resolvent<Form::plain>;
  operations.solvetranspose = MatSolve_Resolvent<Form::transposed>;
  operations.matsolve = MatMatSolve_Resolvent<Form::plain>;
  operations.matsolvetranspose = MatMatSolve_Resolvent<Form::transposed>;
  operations.getinertia = MatGetInertia_Resolvent;
  operations.getinfo = MatGetInfo_Resolvent;
  operations.view = MatView_Resolvent;
  operations.destroy = MatDestroy_Resolvent;
}

void replace_text(char*& kept, const char* text) {
  check(PetscFree(kept));
  check(PetscStrallocpy(text, &kept));
}

}  // namespace

Mat make_factor_matrix(Mat matrix, MatFactorType kind, MakeFactorType make) {
  Owned<Mat> owned(get(MatCreate, ranks_of(matrix)));
  Mat factors = owned.get();
  check(PetscLayoutReference(matrix->rmap, &factors->rmap));
  check(PetscLayoutReference(matrix->cmap, &factors->cmap));
  check(PetscObjectChangeTypeName(as_object(factors), type_name));
  check(PetscObjectSetOptions(as_object(factors), as_object(matrix)->options));
  replace_text(factors->solvertype, type_name);
  replace_text(factors->defaultvectype, matrix->defaultvectype);
  factors->factortype = kind;
  factors->preallocated = PETSC_TRUE;
  // PETSc then computes an ordering only if the user names one.
  factors->canuseordering = size_of(ranks_of(matrix)) == 1 ? PETSC_TRUE : PETSC_FALSE;
  replace_text(const_cast<char*&>(factors->preferredordering[kind]), MATORDERINGEXTERNAL);
  factors->data = make(factors, kind).release();
  set_operations(factors->ops[0]);
  check(PetscObjectComposeFunction(as_object(factors), solver_type_call, MatFactorGetSolverType_Resolvent));
  return owned.release();
}

}  // namespace resolvent::petsc
