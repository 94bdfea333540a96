#pragma once

// What the KSP and the PC share: a solver that keeps up with PETSc's matrices.

#include <petscpc.h>

#include "operands/followed_matrix.hpp"
#include "operands/null_spaces.hpp"
#include "resolvent/solver.hpp"
#include "settings.hpp"

namespace resolvent::petsc {

struct Tolerances {
  double relative = 0;
  double absolute = 0;
  friend bool operator==(const Tolerances&, const Tolerances&) = default;
};

/// What PETSc's objects ask for at one time.
struct Request {
  Mat matrix = nullptr;
  Mat preconditioner_matrix = nullptr;  ///< If it is another, and is used.
  PC petscs_preconditioner = nullptr;   ///< In place of ours.
  MatNullSpace adjoint_null_space = nullptr;
  MatNullSpace near_null_space = nullptr;
  Tolerances tolerances;
  Index max_iterations = 0;
  NormType norm_type = NormType::equilibrated;
};

class System {
 public:
  System(Context context, const SolverOptions& options, Storage storage)
      : context_(std::move(context)), options_(options), matrix_(storage) {}

  const SparseMatrix<Number>& matrix() const { return matrix_.matrix(); }

  /// With `values_are_new` false, they look only for another matrix or pattern.
  void follow_matrix(Mat matrix, bool values_are_new);
  void follow_preconditioner_matrix(Mat matrix, bool values_are_new);

  /// For the matrices as they were last followed. It is the same solver as before, unless they have new
  /// patterns or the request differs in more than values, tolerances and the limit. It starts from the x that
  /// it is given.
  Solver<Number>& solver_for(const Request& request);

  /// Lines of text on the device and the solver.
  std::string view() const;

 private:
  /// All that a solver is made from, beside the patterns and the options.
  struct Recipe {
    bool has_preconditioner_matrix;
    PC petscs_preconditioner;
    bool is_unpreconditioned;
    PetscInt block_size;
    NullSpaceKey null_space, adjoint_null_space, near_null_space;
    NormType norm_type;
    friend bool operator==(const Recipe&, const Recipe&) = default;
  };

  Solver<Number> make_solver(const Request& request, const Recipe& recipe) const;

  Context context_;
  SolverOptions options_;
  FollowedMatrix matrix_;
  FollowedMatrix preconditioner_matrix_{Storage::copied};
  std::optional<Recipe> recipe_;
  std::optional<Solver<Number>> solver_;
  std::pair<Tolerances, Index> limits_;  // Those that the solver has now.
  Index builds_ = 0;
};

/// Lines of text on how a solve ended.
std::string describe(const Report& report);

/// Prints lines of text, if the viewer takes text.
void print_lines(PetscViewer viewer, const std::string& text);

}  // namespace resolvent::petsc
