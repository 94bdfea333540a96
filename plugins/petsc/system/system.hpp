#pragma once

// What the KSP and the PC share: a solver that keeps up with PETSc's matrices.

#include <petscpc.h>

#include "operands/callbacks.hpp"
#include "operands/followed_matrix.hpp"
#include "operands/null_spaces.hpp"
#include "options/settings.hpp"
#include "system/hints.hpp"

namespace resolvent::petsc {

/// When a solve is to stop.
struct Limits {
  double relative = 0;
  double absolute = 0;
  Index iterations = 0;
  friend bool operator==(const Limits&, const Limits&) = default;
};

/// What PETSc's objects ask for at one time.
struct Request {
  Mat matrix = nullptr;
  Mat preconditioner_matrix = nullptr;  ///< If it is another, and is used.
  VectorModels models{};
  PC pc = nullptr;
  const Hints* hints =
      nullptr;  ///< The PC's, if it is ours. Else it is PETSc's, and is applied in place of ours.
  MatNullSpace adjoint_null_space = nullptr;
  MatNullSpace near_null_space = nullptr;
  Limits limits;
  NormType norm_type = NormType::equilibrated;
  bool uses_guess = false;
};

/// Its functions are collective.
class System {
 public:
  System(Context context, Settings settings, Storage storage)
      : context_(std::move(context)), settings_(std::move(settings)), matrix_(storage) {}

  const Settings& settings() const { return settings_; }

  /// Returns whether a matrix with entries has new values. Any other is applied through MatMult().
  bool follow_matrix(Mat matrix, VectorModels models);
  /// One that lags stays as it was first seen.
  void follow_preconditioner_matrix(Mat matrix, bool lags);

  /// Those of b and of x, in form(A) x = b.
  const RowLayout& rhs_layout(Form form) const { return form == Form::plain ? *rows_ : *columns_; }
  const RowLayout& solution_layout(Form form) const { return form == Form::plain ? *columns_ : *rows_; }

  /// For the matrices as they were last followed. It is the same solver as before, unless they have new
  /// patterns or the request differs in more than values, limits and the guess.
  Solver<Number>& solver_for(const Request& request);
  /// One more, with the options that go straight to what a report says was chosen. It is kept until it is
  /// dropped or a matrix changes, since it may share PETSc's arrays.
  Solver<Number>& another_solver(const Request& request, const std::string& chosen);
  void drop_another_solver() { another_solver_.reset(); }

  /// Lines of text on the device and the solver.
  std::string view() const;

 private:
  /// All that a solver is made from, beside the patterns and the options.
  struct Recipe {
    bool has_preconditioner_matrix;
    PC pc;
    std::optional<Index> hints_version;
    bool is_unpreconditioned;
    PetscInt block_size;
    NullSpaceKey null_space, adjoint_null_space, near_null_space;
    NormType norm_type;
    friend bool operator==(const Recipe&, const Recipe&) = default;
  };

  static Recipe recipe_of(const Request& request);
  Mat schur_matrix_of(const Request& request) const;
  Solver<Number> make_solver(const Request& request, SolverOptions options);

  Context context_;
  Settings settings_;
  FollowedMatrix matrix_;
  std::optional<LinearOperator<Number>> operator_;  // In its place.
  PetscObjectId operator_id_ = 0;
  std::optional<RowLayout> rows_;
  std::optional<RowLayout> columns_;
  FollowedMatrix preconditioner_matrix_{Storage::copied};
  FollowedMatrix schur_matrix_{Storage::copied};
  std::optional<Recipe> recipe_;
  std::optional<Solver<Number>> another_solver_;
  std::optional<Solver<Number>> solver_;
  Limits limits_;  // These two are the solver's at present.
  bool uses_guess_ = false;
  std::string hints_taken_;
  Index builds_ = 0;
};

}  // namespace resolvent::petsc
