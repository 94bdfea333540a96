#pragma once

// PETSc's objects, for tests.

#include <gmock/gmock.h>
#include <petscksp.h>

#include <functional>
#include <memory>
#include <string>

namespace resolvent::testing {

/// Ends the test if PETSc reported an error.
void ok(PetscErrorCode code);

/// The code and the message of the error that the call must end in.
std::pair<PetscErrorCode, std::string> error_of(const std::function<PetscErrorCode()>& call);

template <class Handle>
class Owned {
 public:
  Owned() : handle_(new Handle{}, destroy) {}
  operator Handle() const { return *handle_; }  // NOLINT(*-explicit-*)
  Handle* place() const { return handle_.get(); }

 private:
  static void destroy(Handle* handle) {
    EXPECT_EQ(PetscObjectDestroy(reinterpret_cast<PetscObject*>(handle)), PetscErrorCode{});
    delete handle;
  }

  std::shared_ptr<Handle> handle_;
};

inline auto is_error(PetscErrorCode code, const std::string& cause) {
  return ::testing::Pair(code, ::testing::HasSubstr(cause));
}

int rank_count();
bool petsc_is_on_gpu();

/// Runs the test with each -resolvent_device that there is.
void with_each_device(const std::function<void(const std::string& option)>& test);

struct Shape {
  PetscInt rows = 0;
  PetscInt cols = rows;
  PetscInt block_size = 1;
  PetscInt local_rows = PETSC_DECIDE;  ///< And columns.
  MatType type = nullptr;              ///< By default the one that -mat_type names.
};

using Row = std::vector<std::pair<PetscInt, PetscScalar>>;

/// Entries outside the matrix are left out.
Owned<Mat> matrix_of(const Shape& shape, const std::function<Row(PetscInt row)>& row_of);

struct Grid {
  PetscInt side = 12;
  bool is_insulated = false;  ///< The rows then sum to zero.
  double wind = 0;
  PetscInt local_rows = PETSC_DECIDE;
};

/// Diffusion and convection on a square.
Owned<Mat> grid_matrix(const Grid& grid = {});

/// Convection and diffusion, with complex entries if PETSc has them, so that A, Aᵀ and Aᴴ all differ.
Owned<Mat> skewed_matrix(PetscInt side = 12);

Owned<Mat> converted(Mat matrix, MatType type);
/// An operator that only multiplies by the matrix, which must outlive it.
Owned<Mat> shell_around(Mat matrix, bool has_transpose = false);
Owned<MatNullSpace> constants();

/// A dense matrix whose columns fit x in A x, and are rough.
Owned<Mat> rough_columns(Mat matrix, PetscInt count);
/// A X or Aᵀ X, by PETSc's product with each column.
Owned<Mat> products(Mat matrix, Mat x, bool transposed = false);
/// ‖found − known‖ / ‖known‖
double relative_error(Mat found, Mat known);
double relative_error(Vec found, Vec known);

/// To fit x in A x, with the entries given.
Owned<Vec> vector_of(Mat matrix, const std::function<PetscScalar(PetscInt)>& entry);
Owned<Vec> rough_vector(Mat matrix);
Owned<Vec> product(Mat matrix, Vec x, bool transposed = false);
double norm(Vec vector);
double distance(Vec a, Vec b);

/// The words, with spaces between them.
std::string line_of(std::initializer_list<std::string> words);

/// With these options, under a prefix. They take the place of the last KSP's.
Owned<KSP> ksp_with(Mat matrix, const std::string& options, Mat preconditioner_matrix = nullptr);
PC pc_of(KSP ksp);
std::string view_of(KSP ksp);

struct Outcome {
  KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
  PetscInt iterations = 0;
  PetscReal reported_norm = 0;
  double residual_norm = 0;  ///< As PETSc computes it from x.
  Owned<Vec> x;
};

/// x starts as a copy of `start`, or else as ones.
Outcome solve(KSP ksp, Vec b, Vec start = nullptr);

/// Solves for a rough x with the KSP's current matrix, and checks ‖b − Ax‖ ≤ slack rtol ‖b‖.
Outcome expect_solves(KSP ksp, double slack = 1);

/// The relative error of a solve for a rough x, or for several at once, which must succeed.
double error_of_solution(KSP ksp, bool transposed = false);
double error_of_columns(KSP ksp, PetscInt count);

}  // namespace resolvent::testing
