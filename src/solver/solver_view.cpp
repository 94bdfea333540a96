// The text that describes a solver.

#include <fmt/core.h>

#include <sstream>

#include "solver/options.hpp"
#include "solver/solver_state.hpp"

namespace resolvent::detail {

namespace {

std::string indented(const std::string& lines) {
  std::istringstream stream(lines);
  std::string text;
  for (std::string line; std::getline(stream, line);) text += "  " + line + "\n";
  return text;
}

template <class T>
std::string summary_of(const SystemMatrix<T>& matrix) {
  return fmt::format("{} × {}, {}", matrix.rows(), matrix.cols(),
                     matrix.storage() ? fmt::format("{} entries", matrix.entries()) : "an operator");
}

}  // namespace

template <class T>
std::string SolverState<T>::view() const {
  std::string text = fmt::format("matrix: {}, on {}\n", summary_of(*matrix_), to_string(backend().device()));
  if (!ranks().is_alone())
    text += fmt::format("  {} ranks, transport {}\n", ranks().size(), matrix_->context().transport());
  if (null_space_) text += fmt::format("  null space of dimension {}\n", null_space_->dimension());
  if (workspace_) {
    text += fmt::format("method: {}{}\n{}", to_string(recipe_->method), options_.method ? "" : " (chosen)",
                        indented(workspace_->iteration().describe()));
  } else {
    text += fmt::format("method: {}\n", options_.method ? to_string(*options_.method) : "not yet chosen");
  }
  const auto kind = workspace_ ? recipe_->preconditioner : fixed_preconditioner();
  text += fmt::format("preconditioner: {}{}{}\n", kind ? to_string(*kind) : "not yet chosen",
                      kind && !fixed_preconditioner() ? " (chosen)" : "",
                      workspace_ && workspace_->preconditions_on_the_left() ? ", on the left" : "");
  if (preconditioner_matrix_)
    text += fmt::format("  from another matrix: {}\n", summary_of(*preconditioner_matrix_));
  if (workspace_) text += indented(preconditioning_->describe());
  if (workspace_ && workspace_->steering().weights)
    text += "rows: equilibrated, as their sizes differ widely\n";
  if (!tests_error()) text += "test: the unpreconditioned residual alone\n";
  return text + fmt::format("tolerances: relative {:g}, absolute {:g}, at most {} iterations\n",
                            relative_tolerance<RealOf<V>>(options_), options_.absolute_tolerance,
                            options_.max_iterations);
}

#define RV_INSTANTIATE(T) template std::string SolverState<T>::view() const;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
