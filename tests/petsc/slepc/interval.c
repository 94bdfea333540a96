/* SLEPc finds all the eigenvalues of a Laplacian in an interval, which takes the inertia of many shifted
   factorisations. Run it with -dll_append PATH. It fails unless they are the known ones. */

#include <slepceps.h>

enum { across = 17, along = 23, size = across * along };
static const PetscReal low = 0.5, high = 1.25;

static PetscErrorCode create_laplacian(Mat* matrix) {
  PetscInt first = 0;
  PetscInt last = 0;
  PetscCall(MatCreateAIJ(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, size, size, 5, NULL, 4, NULL, matrix));
  PetscCall(MatGetOwnershipRange(*matrix, &first, &last));
  for (PetscInt row = first; row < last; ++row) {
    const PetscInt columns[] = {row - across, row % across > 0 ? row - 1 : -1, row,
                                row % across < across - 1 ? row + 1 : -1,
                                row + across < size ? row + across : -1};
    const PetscScalar values[] = {-1, -1, 4, -1, -1};
    PetscCall(MatSetValues(*matrix, 1, &row, 5, columns, values, INSERT_VALUES));
  }
  PetscCall(MatAssemblyBegin(*matrix, MAT_FINAL_ASSEMBLY));
  return MatAssemblyEnd(*matrix, MAT_FINAL_ASSEMBLY);
}

/* Those in the interval, in ascending order. */
static PetscErrorCode list_eigenvalues(PetscReal* known, PetscInt* count) {
  *count = 0;
  for (int i = 1; i <= across; ++i) {
    for (int j = 1; j <= along; ++j) {
      const PetscReal value =
          4 - 2 * PetscCosReal(i * PETSC_PI / (across + 1)) - 2 * PetscCosReal(j * PETSC_PI / (along + 1));
      if (value > low && value < high) known[(*count)++] = value;
    }
  }
  return PetscSortReal(*count, known);
}

int main(int argc, char** argv) {
  Mat matrix = NULL;
  EPS solver = NULL;
  PetscReal known[size];
  PetscInt expected = 0;
  PetscInt found = 0;
  PetscCall(SlepcInitialize(&argc, &argv, NULL, NULL));
  PetscCall(PetscOptionsInsertString(
      NULL,
      "-st_type sinvert -st_ksp_type preonly -st_pc_type cholesky -st_pc_factor_mat_solver_type resolvent"));
  PetscCall(create_laplacian(&matrix));
  PetscCall(EPSCreate(PETSC_COMM_WORLD, &solver));
  PetscCall(EPSSetOperators(solver, matrix, NULL));
  PetscCall(EPSSetProblemType(solver, EPS_HEP));
  PetscCall(EPSSetWhichEigenpairs(solver, EPS_ALL));
  PetscCall(EPSSetInterval(solver, low, high));
  PetscCall(EPSSetFromOptions(solver));
  PetscCall(EPSSolve(solver));

  PetscCall(list_eigenvalues(known, &expected));
  PetscCall(EPSGetConverged(solver, &found));
  PetscCheck(found == expected, PETSC_COMM_WORLD, PETSC_ERR_PLIB, "%d eigenvalues, not %d", (int)found,
             (int)expected);
  for (PetscInt k = 0; k < found; ++k) {
    PetscScalar value = 0;
    PetscCall(EPSGetEigenvalue(solver, k, &value, NULL));
    PetscCheck(PetscAbsScalar(value - known[k]) < 1e-9, PETSC_COMM_WORLD, PETSC_ERR_PLIB,
               "eigenvalue %d is wrong", (int)k);
  }
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "SLEPc found all %d eigenvalues in the interval\n", (int)found));
  PetscCall(EPSDestroy(&solver));
  PetscCall(MatDestroy(&matrix));
  PetscCall(SlepcFinalize());
  return 0;
}
