#include "petsc/petsc_user.hpp"

#include <strings.h>

#include <cmath>

#include "support/devices.hpp"
#include "support/scratch_folder.hpp"

namespace resolvent::testing {

namespace {

Mat operator_of(KSP ksp) {
  Mat matrix = nullptr;
  ok(KSPGetOperators(ksp, &matrix, nullptr));
  return matrix;
}

void forget_options(const std::string& start) {
  char* all = nullptr;
  ok(PetscOptionsGetAll(nullptr, &all));
  std::istringstream words(all);
  ok(PetscFree(all));
  for (std::string word; words >> word;) {
    if (strncasecmp(word.c_str(), start.c_str(), start.size()) == 0)
      ok(PetscOptionsClearValue(nullptr, word.c_str()));
  }
}

}  // namespace

void ok(PetscErrorCode code) {
  if (code != PetscErrorCode{}) throw std::runtime_error("PETSc reported error " + std::to_string(code));
}

std::pair<PetscErrorCode, std::string> error_of(const std::function<PetscErrorCode()>& call) {
  std::string message;
  const auto keep_first = [](MPI_Comm, int, const char*, const char*, PetscErrorCode code,
                             PetscErrorType type, const char* text, void* kept) {
    if (type == PETSC_ERROR_INITIAL) *static_cast<std::string*>(kept) += text;
    return code;
  };
  ok(PetscPushErrorHandler(keep_first, &message));
  const PetscErrorCode code = call();
  ok(PetscPopErrorHandler());
  return {code, message};
}

int rank_count() {
  int count = 0;
  MPI_Comm_size(PETSC_COMM_WORLD, &count);
  return count;
}

bool petsc_is_on_gpu() {
  const PetscScalar* entries = nullptr;
  PetscMemType memory = PETSC_MEMTYPE_HOST;
  const Owned<Vec> vector = rough_vector(grid_matrix());
  ok(VecGetArrayReadAndMemType(vector, &entries, &memory));
  ok(VecRestoreArrayReadAndMemType(vector, &entries));
  return PetscMemTypeDevice(memory);
}

void with_each_device(const std::function<void(const std::string&)>& test) {
  on_every_device([&](const Context& context) {
    test(" -resolvent_device " + std::string(to_string(context.device())));
  });
}

Owned<Mat> matrix_of(const Shape& shape, const std::function<Row(PetscInt)>& row_of) {
  Owned<Mat> matrix;
  ok(MatCreate(PETSC_COMM_WORLD, matrix.place()));
  ok(MatSetSizes(matrix, shape.local_rows, shape.local_rows, shape.rows, shape.cols));
  ok(MatSetBlockSize(matrix, shape.block_size));
  ok(MatSetFromOptions(matrix));
  ok(MatSetUp(matrix));
  ok(MatSetOption(matrix, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  PetscInt first = 0;
  PetscInt last = 0;
  ok(MatGetOwnershipRange(matrix, &first, &last));
  for (PetscInt row = first; row < last; ++row) {
    for (const auto& [col, value] : row_of(row)) {
      if (col >= 0 && col < shape.cols) ok(MatSetValue(matrix, row, col, value, ADD_VALUES));
    }
  }
  ok(MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY));
  ok(MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY));
  return matrix;
}

Owned<Mat> grid_matrix(const Grid& grid) {
  const PetscInt n = grid.side;
  return matrix_of({.rows = n * n, .local_rows = grid.local_rows}, [&](PetscInt cell) {
    Row row;
    const auto join = [&](bool is_inside, PetscInt neighbour, double weight) {
      if (is_inside) row.emplace_back(neighbour, -weight);
      if (is_inside || !grid.is_insulated) row.emplace_back(cell, weight);
    };
    join(cell % n > 0, cell - 1, 1 + grid.wind);
    join(cell % n < n - 1, cell + 1, 1);
    join(cell >= n, cell - n, 1);
    join(cell < n * n - n, cell + n, 1);
    return row;
  });
}

Owned<Vec> vector_of(Mat matrix, const std::function<PetscScalar(PetscInt)>& entry) {
  Owned<Vec> vector;
  ok(MatCreateVecs(matrix, vector.place(), nullptr));
  PetscInt first = 0;
  PetscInt last = 0;
  ok(VecGetOwnershipRange(vector, &first, &last));
  PetscScalar* entries = nullptr;
  ok(VecGetArray(vector, &entries));
  for (PetscInt i = first; i < last; ++i) entries[i - first] = entry(i);
  ok(VecRestoreArray(vector, &entries));
  return vector;
}

Owned<Vec> rough_vector(Mat matrix) {
  return vector_of(matrix, [](PetscInt i) {
    const auto t = static_cast<double>(i);
#if defined(PETSC_USE_COMPLEX)
    return PetscScalar(std::sin(t * t), std::cos(3 * t * t));
#else
    return std::sin(t * t);
#endif
  });
}

Owned<Vec> product(Mat matrix, Vec x) {
  Owned<Vec> y;
  ok(MatCreateVecs(matrix, nullptr, y.place()));
  ok(MatMult(matrix, x, y));
  return y;
}

double norm(Vec vector) {
  PetscReal value = 0;
  ok(VecNorm(vector, NORM_2, &value));
  return value;
}

double distance(Vec a, Vec b) {
  const Owned<Vec> difference;
  ok(VecDuplicate(a, difference.place()));
  ok(VecWAXPY(difference, -1, a, b));
  return norm(difference);
}

Owned<KSP> ksp_with(Mat matrix, const std::string& options, Mat preconditioner_matrix) {
  const std::string prefix = "Inner_";
  forget_options("-" + prefix);
  ok(PetscOptionsPrefixPush(nullptr, prefix.c_str()));
  ok(PetscOptionsInsertString(nullptr, options.c_str()));
  ok(PetscOptionsPrefixPop(nullptr));

  Owned<KSP> ksp;
  ok(KSPCreate(PETSC_COMM_WORLD, ksp.place()));
  ok(KSPSetOptionsPrefix(ksp, prefix.c_str()));
  ok(KSPSetOperators(ksp, matrix, preconditioner_matrix != nullptr ? preconditioner_matrix : matrix));
  ok(KSPSetFromOptions(ksp));
  return ksp;
}

std::string view_of(KSP ksp) {
  const ScratchFolder folder;
  {
    const Owned<PetscViewer> viewer;
    ok(PetscViewerASCIIOpen(PETSC_COMM_WORLD, folder.path("view").c_str(), viewer.place()));
    ok(KSPView(ksp, viewer));
  }
  std::string text = folder.get("view");
  text.resize(1 << 14);
  MPI_Bcast(text.data(), static_cast<int>(text.size()), MPI_CHAR, 0, PETSC_COMM_WORLD);
  return text.substr(0, text.find('\0'));
}

Outcome solve(KSP ksp, Vec b, Vec start) {
  Outcome outcome{.x = vector_of(operator_of(ksp), [](PetscInt) { return 1; })};
  if (start != nullptr) ok(VecCopy(start, outcome.x));
  ok(KSPSolve(ksp, b, outcome.x));
  ok(KSPGetConvergedReason(ksp, &outcome.reason));
  ok(KSPGetIterationNumber(ksp, &outcome.iterations));
  ok(KSPGetResidualNorm(ksp, &outcome.reported_norm));
  outcome.residual_norm = distance(product(operator_of(ksp), outcome.x), b);
  return outcome;
}

Outcome expect_solves(KSP ksp, double slack) {
  const Owned<Vec> b = product(operator_of(ksp), rough_vector(operator_of(ksp)));
  Outcome outcome = solve(ksp, b);
  PetscReal tolerance = 0;
  ok(KSPGetTolerances(ksp, &tolerance, nullptr, nullptr, nullptr));
  EXPECT_EQ(outcome.reason, KSP_CONVERGED_RTOL);
  EXPECT_LE(outcome.residual_norm, slack * tolerance * norm(b));
  return outcome;
}

}  // namespace resolvent::testing
