// The text that describes a solver.

#include <fmt/core.h>

#include "solver/set_up.hpp"

namespace resolvent::detail {

namespace {

template <class T>
std::string summary_of(const MatrixSource<T>& matrix) {
  return fmt::format("{} × {}, {}", matrix.rows(), matrix.cols(),
                     matrix.storage() ? fmt::format("{} entries", matrix.entries()) : "an operator");
}

}  // namespace

template <class T>
std::string view_of(const SolverInputs<T>& inputs, const SetUp<T>* set_up) {
  const SolverOptions& options = inputs.options();
  const MatrixSource<T>& matrix = inputs.matrix();
  const Workspace<Native<T>>* workspace = set_up != nullptr ? set_up->system().workspace() : nullptr;
  std::string text =
      fmt::format("matrix: {}, on {}\n", summary_of(matrix), to_string(matrix.backend().device()));
  if (!matrix.ranks().is_alone())
    text += fmt::format("  {} ranks, transport {}\n", matrix.ranks().size(), matrix.context().transport());
  if (const auto* null_space = inputs.null_spaces().own)
    text += fmt::format("  null space of dimension {}\n", null_space->dimension());
  // A preconditioner that serves another library has no method of ours around it.
  const bool stands_alone = workspace != nullptr && set_up->candidate().stands_alone;
  if (workspace != nullptr && !stands_alone) {
    text += fmt::format("method: {}{}\n{}", to_string(set_up->candidate().method),
                        options.method ? "" : " (chosen)", indented(set_up->system().iteration().describe()));
  } else if (workspace == nullptr) {
    text += fmt::format("method: {}\n", options.method ? to_string(*options.method) : "not yet chosen");
  }
  const auto fixed = inputs.leaves_factors_open() ? std::nullopt : inputs.fixed_preconditioner();
  const auto kind = workspace != nullptr ? set_up->candidate().preconditioner : fixed;
  text += fmt::format("preconditioner: {}{}{}\n", kind ? to_string(*kind) : "not yet chosen",
                      kind && !fixed ? " (chosen)" : "",
                      workspace != nullptr && workspace->preconditions_on_the_left() ? ", on the left" : "");
  if (const MatrixSource<T>* other = inputs.preconditioner_matrix())
    text += fmt::format("  from another matrix: {}\n", summary_of(*other));
  if (workspace != nullptr) text += indented(set_up->tree().describe());
  if (stands_alone) return text;
  if (workspace != nullptr && workspace->steering().weights)
    text += "rows: equilibrated, as their sizes differ widely\n";
  if (!inputs.tests_error()) text += "test: the unpreconditioned residual alone\n";
  return text + fmt::format("tolerances: relative {:g}, absolute {:g}, at most {} iterations\n",
                            relative_tolerance<Real<T>>(options), options.absolute_tolerance,
                            options.max_iterations);
}

#define RV_INSTANTIATE(T) template std::string view_of(const SolverInputs<T>&, const SetUp<T>*);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
