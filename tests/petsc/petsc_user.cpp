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

/// The type that PETSc takes a shell's functions as differs between releases.
template <class Untyped, class Function>
PetscErrorCode set_operation(PetscErrorCode (*set)(Mat, MatOperation, Untyped), Mat shell, MatOperation which,
                             Function function) {
  return set(shell, which, reinterpret_cast<Untyped>(reinterpret_cast<void (*)()>(function)));
}

KSPConvergedReason reason_of(KSP ksp) {
  KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
  ok(KSPGetConvergedReason(ksp, &reason));
  return reason;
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
  ok(shape.type != nullptr ? MatSetType(matrix, shape.type) : MatSetFromOptions(matrix));
  constexpr PetscInt longest_row = 8;
  ok(MatSeqSELLSetPreallocation(matrix, longest_row, nullptr));
  ok(MatMPISELLSetPreallocation(matrix, longest_row, nullptr, longest_row, nullptr));
  ok(MatSetUp(matrix));
  if (shape.type != nullptr && std::string(shape.type) == MATSBAIJ)
    ok(MatSetOption(matrix, MAT_IGNORE_LOWER_TRIANGULAR, PETSC_TRUE));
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

Owned<Mat> skewed_matrix(PetscInt side) {
  Owned<Mat> matrix = grid_matrix({.side = side, .wind = 2});
#if defined(PETSC_USE_COMPLEX)
  ok(MatShift(matrix, PetscScalar(0, 0.5)));
#endif
  return matrix;
}

Owned<Mat> converted(Mat matrix, MatType type) {
  Owned<Mat> copy;
  ok(MatConvert(matrix, type, MAT_INITIAL_MATRIX, copy.place()));
  return copy;
}

Owned<Mat> shell_around(Mat matrix, bool has_transpose) {
  using Product = PetscErrorCode (*)(Mat, Vec, Vec);
  static constexpr auto inner = [](Mat shell) {
    Mat kept = nullptr;
    ok(MatShellGetContext(shell, static_cast<void*>(&kept)));
    return kept;
  };
  const Product plain = [](Mat shell, Vec x, Vec y) { return MatMult(inner(shell), x, y); };
  const Product transposed = [](Mat shell, Vec x, Vec y) { return MatMultTranspose(inner(shell), x, y); };
  PetscInt rows = 0;
  PetscInt cols = 0;
  VecType vectors = nullptr;
  ok(MatGetLocalSize(matrix, &rows, &cols));
  ok(MatGetVecType(matrix, &vectors));
  Owned<Mat> shell;
  ok(MatCreateShell(PETSC_COMM_WORLD, rows, cols, PETSC_DETERMINE, PETSC_DETERMINE, matrix, shell.place()));
  ok(MatShellSetVecType(shell, vectors));
  ok(set_operation(MatShellSetOperation, shell, MATOP_MULT, plain));
  if (has_transpose) ok(set_operation(MatShellSetOperation, shell, MATOP_MULT_TRANSPOSE, transposed));
  return shell;
}

Owned<MatNullSpace> constants() {
  Owned<MatNullSpace> space;
  ok(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, nullptr, space.place()));
  return space;
}

Owned<Mat> rough_columns(Mat matrix, PetscInt count) {
  constexpr PetscInt padding = 3;
  PetscInt rows = 0;
  ok(MatGetLocalSize(matrix, nullptr, &rows));
  Owned<Mat> columns;
  ok(MatCreate(PETSC_COMM_WORLD, columns.place()));
  ok(MatSetSizes(columns, rows, PETSC_DECIDE, PETSC_DETERMINE, count));
  ok(MatSetType(columns, petsc_is_on_gpu() ? "densecuda" : MATDENSE));
  ok(MatDenseSetLDA(columns, rows + padding));
  ok(MatSetUp(columns));
  ok(MatAssemblyBegin(columns, MAT_FINAL_ASSEMBLY));
  ok(MatAssemblyEnd(columns, MAT_FINAL_ASSEMBLY));
  for (PetscInt j = 0; j < count; ++j) {
    const Owned<Vec> rough = rough_vector(matrix);
    ok(VecPointwiseMult(rough, rough, vector_of(matrix, [&](PetscInt i) { return std::cos(i * j); })));
    Vec column = nullptr;
    ok(MatDenseGetColumnVecWrite(columns, j, &column));
    ok(VecCopy(rough, column));
    ok(MatDenseRestoreColumnVecWrite(columns, j, &column));
  }
  return columns;
}

Owned<Mat> products(Mat matrix, Mat x, bool transposed) {
  PetscInt count = 0;
  ok(MatGetSize(x, nullptr, &count));
  Owned<Mat> y = rough_columns(matrix, count);
  for (PetscInt j = 0; j < count; ++j) {
    Vec input = nullptr;
    Vec output = nullptr;
    ok(MatDenseGetColumnVecRead(x, j, &input));
    ok(MatDenseGetColumnVecWrite(y, j, &output));
    ok((transposed ? MatMultTranspose : MatMult)(matrix, input, output));
    ok(MatDenseRestoreColumnVecWrite(y, j, &output));
    ok(MatDenseRestoreColumnVecRead(x, j, &input));
  }
  return y;
}

double relative_error(Mat found, Mat known) {
  const Owned<Mat> difference;
  ok(MatDuplicate(found, MAT_COPY_VALUES, difference.place()));
  ok(MatAXPY(difference, -1, known, SAME_NONZERO_PATTERN));
  PetscReal error = 0;
  PetscReal size = 0;
  ok(MatNorm(difference, NORM_FROBENIUS, &error));
  ok(MatNorm(known, NORM_FROBENIUS, &size));
  return error / size;
}

double relative_error(Vec found, Vec known) { return distance(found, known) / norm(known); }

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

Owned<Vec> product(Mat matrix, Vec x, bool transposed) {
  Owned<Vec> y;
  ok(transposed ? MatCreateVecs(matrix, y.place(), nullptr) : MatCreateVecs(matrix, nullptr, y.place()));
  ok((transposed ? MatMultTranspose : MatMult)(matrix, x, y));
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

std::string line_of(std::initializer_list<std::string> words) {
  std::string line;
  for (const std::string& word : words) line.append(" ").append(word);
  return line;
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

PC pc_of(KSP ksp) {
  PC pc = nullptr;
  ok(KSPGetPC(ksp, &pc));
  return pc;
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

double error_of_solution(KSP ksp, bool transposed) {
  Mat matrix = operator_of(ksp);
  const Owned<Vec> known = rough_vector(matrix);
  const Owned<Vec> found = vector_of(matrix, [](PetscInt) { return 1; });
  ok((transposed ? KSPSolveTranspose : KSPSolve)(ksp, product(matrix, known, transposed), found));
  EXPECT_GT(reason_of(ksp), 0) << view_of(ksp);
  return relative_error(found, known);
}

double error_of_columns(KSP ksp, PetscInt count) {
  Mat matrix = operator_of(ksp);
  const Owned<Mat> known = rough_columns(matrix, count);
  const Owned<Mat> found = products(matrix, known);
  ok(KSPMatSolve(ksp, products(matrix, known), found));
  EXPECT_GT(reason_of(ksp), 0) << view_of(ksp);
  return relative_error(found, known);
}

}  // namespace resolvent::testing
