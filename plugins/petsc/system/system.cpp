#include "system/system.hpp"

#include <utility>

#include "support/text.hpp"

namespace resolvent::petsc {

namespace {

Mat source_of(const Request& request) {
  return request.preconditioner_matrix != nullptr ? request.preconditioner_matrix : request.matrix;
}

/// The unknowns of a node, or 1. The blocks of a NEST are fields, and larger ones than Resolvent's are no
/// nodes.
PetscInt node_size_of(Mat matrix) {
  constexpr PetscInt largest = 64;
  PetscInt of_rows = 1;
  PetscInt of_columns = 1;
  check(MatGetBlockSizes(matrix, &of_rows, &of_columns));
  return of_rows == of_columns && of_rows <= largest && !has_type(matrix, MATNEST) ? of_rows : 1;
}

}  // namespace

bool System::follow_matrix(Mat matrix, VectorModels models) {
  if (!has_entries(matrix)) {
    const PetscObjectId id = get(PetscObjectGetId, as_object(matrix));
    if (operator_ && id == operator_id_) return false;
    solver_.reset();
    drop_another_solver();
    matrix_.forget();
    operator_ = operator_of(context_, matrix, models);
    operator_id_ = id;
    rows_ = operator_->row_layout;
    columns_ = operator_->column_layout;
    return false;
  }
  const Change change = matrix_.follow(context_, matrix);
  if (change != Change::none) drop_another_solver();
  if (change == Change::pattern) {
    solver_.reset();
    operator_.reset();
    rows_ = matrix_.matrix().row_layout();
    columns_ = matrix_.matrix().column_layout();
  }
  return change != Change::none;
}

void System::follow_preconditioner_matrix(Mat matrix, bool lags) {
  if (lags && preconditioner_matrix_.has_matrix()) return;
  const Change change = preconditioner_matrix_.follow(context_, matrix);
  if (change != Change::none) drop_another_solver();
  if (change == Change::pattern) solver_.reset();
}

auto System::recipe_of(const Request& request) -> Recipe {
  const bool is_petscs = request.hints == nullptr;
  return {request.preconditioner_matrix != nullptr,
          request.pc,
          is_petscs ? std::nullopt : std::optional(request.hints->version),
          is_petscs && has_type(request.pc, PCNONE),
          is_petscs ? 1 : node_size_of(source_of(request)),
          key_of(get(MatGetNullSpace, request.matrix)),
          key_of(request.adjoint_null_space),
          key_of(request.near_null_space),
          request.norm_type};
}

/// Null unless it is given, and the options name a split that can take it.
Mat System::schur_matrix_of(const Request& request) const {
  const bool is_given = request.hints != nullptr && request.hints->schur_matrix;
  return is_given && settings_.options.preconditioner == Preconditioner::fieldsplit &&
                 has_entries(request.hints->schur_matrix.get())
             ? request.hints->schur_matrix.get()
             : nullptr;
}

Solver<Number> System::make_solver(const Request& request, SolverOptions options) {
  const Recipe recipe = recipe_of(request);
  options.relative_tolerance = request.limits.relative;
  options.absolute_tolerance = request.limits.absolute;
  options.max_iterations = request.limits.iterations;
  options.norm_type = request.norm_type;
  options.use_initial_guess = request.uses_guess;
  if (recipe.is_unpreconditioned) options.preconditioner = Preconditioner::none;
  if (recipe.block_size > 1 && !options.block_size) options.block_size = recipe.block_size;

  Solver<Number> solver =
      operator_ ? Solver<Number>(*operator_, options) : Solver<Number>(matrix_.matrix(), options);
  if (request.hints == nullptr && !recipe.is_unpreconditioned)
    solver.set_preconditioner("", shell_of(request.pc, request.matrix, request.models));
  if (request.preconditioner_matrix != nullptr)
    solver.set_preconditioner_matrix(preconditioner_matrix_.matrix());
  if (schur_matrix_of(request) != nullptr) solver.set_schur_matrix(schur_matrix_.matrix());

  MatNullSpace null_space = get(MatGetNullSpace, request.matrix);
  if (null_space != nullptr || request.adjoint_null_space != nullptr)
    solver.set_null_space(basis_of(null_space, *columns_), basis_of(request.adjoint_null_space, *rows_));
  if (request.near_null_space != nullptr)
    solver.set_near_null_space(basis_of(request.near_null_space, *columns_));
  hints_taken_.clear();
  if (request.hints != nullptr)
    hints_taken_ = give_hints(solver, options, *columns_,
                              {request.pc, request.hints, request.matrix, source_of(request)});
  return solver;
}

Solver<Number>& System::solver_for(const Request& request) {
  if (Mat schur = schur_matrix_of(request);
      schur != nullptr && schur_matrix_.follow(context_, schur) == Change::pattern)
    solver_.reset();
  if (const Recipe recipe = recipe_of(request); !solver_ || recipe != recipe_) {
    solver_.reset();
    solver_ = make_solver(request, settings_.options);
    recipe_ = recipe;
    ++builds_;
  } else {
    const Limits& limits = request.limits;
    if (limits != limits_) solver_->set_tolerances(limits.relative, limits.absolute, limits.iterations);
    if (request.uses_guess != uses_guess_) solver_->use_initial_guess(request.uses_guess);
  }
  limits_ = request.limits;
  uses_guess_ = request.uses_guess;
  return *solver_;
}

Solver<Number>& System::another_solver(const Request& request, const std::string& chosen) {
  if (!another_solver_) another_solver_ = make_solver(request, parse_options(settings_.text + " " + chosen));
  return *another_solver_;
}

std::string System::view() const {
  std::string text = describe(context_);
  if (!solver_) return text;
  text += "solvers built: " + std::to_string(builds_) + "\n";
  text += std::string("PETSc's matrix: ") + (operator_ ? "applied through MatMult()" : matrix_.treatment()) +
          "\n";
  return text + hints_taken_ + solver_->view();
}

}  // namespace resolvent::petsc
