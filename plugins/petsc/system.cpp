#include "system.hpp"

#include <iomanip>
#include <sstream>

namespace resolvent::petsc {

namespace {

/// When Resolvent chooses, it finds a block size in the pattern.
bool takes_block_size(const SolverOptions& options) {
  return uses_preconditioner(options, Preconditioner::pbjacobi) ||
         uses_preconditioner(options, Preconditioner::bilu) ||
         uses_preconditioner(options, Preconditioner::cpr) ||
         uses_preconditioner(options, Preconditioner::gamg);
}

Apply<Number> applying(PC pc, Mat matrix) {
  Vec input = nullptr;
  check(MatCreateVecs(matrix, &input, nullptr));
  const std::shared_ptr petscs_r = OwnedVec(input);
  const std::shared_ptr petscs_z = OwnedVec(get(VecDuplicate, input));
  return [=](const Vector<Number>& r, Vector<Number>& z) {
    modifying(r.row_layout(), petscs_r.get(), [&](Vector<Number>& lent) { lent.copy_from(r); });
    check(PCApply(pc, petscs_r.get(), petscs_z.get()));
    reading(r.row_layout(), petscs_z.get(), [&](const Vector<Number>& lent) { z.copy_from(lent); });
  };
}

}  // namespace

void System::follow_matrix(Mat matrix, bool values_are_new) {
  if (matrix_.follow(context_, matrix, values_are_new)) solver_.reset();
}

void System::follow_preconditioner_matrix(Mat matrix, bool values_are_new) {
  if (preconditioner_matrix_.follow(context_, matrix, values_are_new)) solver_.reset();
}

Solver<Number> System::make_solver(const Request& request, const Recipe& recipe) const {
  SolverOptions options = options_;
  options.relative_tolerance = request.tolerances.relative;
  options.absolute_tolerance = request.tolerances.absolute;
  options.max_iterations = request.max_iterations;
  options.norm_type = request.norm_type;
  options.use_initial_guess = true;
  if (recipe.is_unpreconditioned) options.preconditioner = Preconditioner::none;
  if (recipe.block_size > 1 && !options.block_size && takes_block_size(options))
    options.block_size = recipe.block_size;

  const SparseMatrix<Number>& matrix = matrix_.matrix();
  Solver<Number> solver(matrix, options);
  if (request.petscs_preconditioner != nullptr && !recipe.is_unpreconditioned)
    solver.set_preconditioner(applying(request.petscs_preconditioner, request.matrix));
  if (request.preconditioner_matrix != nullptr)
    solver.set_preconditioner_matrix(preconditioner_matrix_.matrix());

  MatNullSpace null_space = get(MatGetNullSpace, request.matrix);
  if (null_space != nullptr || request.adjoint_null_space != nullptr) {
    solver.set_null_space(basis_of(null_space, matrix.column_layout()),
                          basis_of(request.adjoint_null_space, matrix.row_layout()));
  }
  if (request.near_null_space != nullptr)
    solver.set_near_null_space(basis_of(request.near_null_space, matrix.column_layout()));
  return solver;
}

Solver<Number>& System::solver_for(const Request& request) {
  const bool has_own_matrix = request.preconditioner_matrix != nullptr;
  const Recipe recipe{
      has_own_matrix,
      request.petscs_preconditioner,
      request.petscs_preconditioner != nullptr && has_type(request.petscs_preconditioner, PCNONE),
      get(MatGetBlockSize, has_own_matrix ? request.preconditioner_matrix : request.matrix),
      key_of(get(MatGetNullSpace, request.matrix)),
      key_of(request.adjoint_null_space),
      key_of(request.near_null_space),
      request.norm_type};
  const std::pair limits(request.tolerances, request.max_iterations);
  if (!solver_ || recipe != recipe_) {
    solver_.reset();
    solver_ = make_solver(request, recipe);
    recipe_ = recipe;
    ++builds_;
  } else if (limits != limits_) {
    solver_->set_tolerances(request.tolerances.relative, request.tolerances.absolute, request.max_iterations);
  }
  limits_ = limits;
  return *solver_;
}

std::string System::view() const {
  std::string text =
      "device: " + std::string(to_string(context_.device())) + ", " + context_.description() + "\n";
  if (!solver_) return text;
  text += "solvers built: " + std::to_string(builds_) + "\n";
  text += matrix_.is_shared() ? "PETSc's matrix: used in place\n" : "PETSc's matrix: copied\n";
  const std::string solver = solver_->view();
  return text + solver.substr(0, solver.rfind("tolerances:"));  // PETSc shows its own.
}

std::string describe(const Report& report) {
  std::ostringstream text;
  text << std::scientific << std::setprecision(1) << "last solve: " << explain(report.reason) << "\n";
  text << "  relative residual: " << report.relative_residual << ", estimated error: ";
  if (report.estimated_error) {
    text << *report.estimated_error << "\n";
  } else {
    text << "unknown\n";
  }
  if (!report.detail.empty()) text << "  " << report.detail << "\n";
  return text.str();
}

void print_lines(PetscViewer viewer, const std::string& text) {
  if (!has_type(viewer, PETSCVIEWERASCII)) return;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);)
    check(PetscViewerASCIIPrintf(viewer, "  %s\n", line.c_str()));
}

}  // namespace resolvent::petsc
