#include "solver/solver_state.hpp"

#include <fmt/core.h>

#include <sstream>

#include "factor/panels.hpp"
#include "krylov/method.hpp"
#include "solver/choice.hpp"
#include "solver/options.hpp"
#include "solver/reduced_iteration.hpp"

namespace resolvent::detail {

namespace {

const SolverOptions& validated(const SolverOptions& options) {
  validate(options);
  return options;
}

std::string indented(const std::string& lines) {
  std::istringstream stream(lines);
  std::string text;
  for (std::string line; std::getline(stream, line);) text += "  " + line + "\n";
  return text;
}

}  // namespace

template <class T>
SolverState<T>::SolverState(SharedStorage<T> matrix, const SolverOptions& options)
    : options_(validated(options)),
      matrix_(std::move(matrix), options.format),
      preconditioning_(matrix_.storage(), sparse_preconditioner(options), options_) {
  if (matrix_.rows() != matrix_.cols()) {
    throw InputError(fmt::format("the matrix is {} × {}, but a sparse solve needs a square one",
                                 matrix_.rows(), matrix_.cols()));
  }
}

/// The workspace, with its graphs, survives only if every operator that it refers to does.
template <class T>
void SolverState<T>::follow_values() {
  std::unique_ptr<Workspace> kept = std::move(workspace_);
  version_.reset();
  if (!matrix_.follow_values() || !preconditioning_.updates_in_place()) kept.reset();
  const Method method = options_.method ? *options_.method : choose_method(matrix_, preconditioning_.kind());
  if (std::exchange(method_, method) != method) kept.reset();
  if (!preconditioning_.follow_values(method)) kept.reset();
  iterated_ = preconditioning_.reduction();
  // A direct solve has too few products to pay for packing.
  if (iterated_ == nullptr) iterated_ = method == Method::preonly ? &matrix_.exact() : &matrix_.packed();
  workspace_ = std::move(kept);
  version_ = matrix_.version();
}

template <class T>
auto SolverState<T>::make_workspace(int columns) const -> std::unique_ptr<Workspace> {
  const auto method_on = [&](const Operator<V>& matrix, const Operator<V>* on_the_right) {
    return make_method<V>(method_, {matrix, on_the_right, columns, options_});
  };
  const Operator<V>* inverse = preconditioning_.inverse();
  const bool has_sides = method_ == Method::bcgs || method_ == Method::gmres;
  auto workspace = std::make_unique<Workspace>();
  workspace->columns = columns;
  if (const RedBlackSystem<V>* reduced = preconditioning_.reduction()) {
    workspace->iteration =
        std::make_unique<ReducedIteration<V>>(*reduced, method_on(*reduced, &reduced->preconditioner()));
  } else if (has_sides && options_.side == Side::left && inverse != nullptr) {
    workspace->iteration =
        method_on(workspace->left_preconditioned.emplace(*iterated_, *inverse, columns), nullptr);
  } else {
    workspace->iteration = method_on(*iterated_, inverse);
  }
  return workspace;
}

template <class T>
double SolverState<T>::set_up(int columns) {
  if (workspace_ && workspace_->columns != columns) workspace_.reset();
  if (version_ == matrix_.version() && workspace_) return 0;

  const Timed timed(backend(), "solver set-up");
  const Stopwatch stopwatch;
  if (version_ != matrix_.version()) follow_values();
  if (!workspace_) workspace_ = make_workspace(columns);
  backend().wait();
  return stopwatch.seconds();
}

/// If the preconditioner failed, the solve only measures the residual of the x that it starts from.
template <class T>
CheckedSolve<Native<T>> SolverState<T>::checked_solve(Index first_column) const {
  const Verdict::Rules rules{relative_tolerance<RealOf<V>>(options_), options_.absolute_tolerance,
                             preconditioning_.failure() ? 0 : options_.max_iterations, epsilon<V>};
  const auto show = [this, first_column](Iterate iterate) {
    iterate.column += first_column;
    if (options_.print_residuals) fmt::print("{}\n", to_string(iterate));
    if (monitor_) monitor_(iterate);
  };
  return {matrix_.csr(),
          matrix_.exact(),
          workspace_->left_preconditioned ? preconditioning_.inverse() : nullptr,
          *workspace_->iteration,
          rules,
          options_.use_initial_guess,
          monitor_ || options_.print_residuals ? Monitor(show) : Monitor()};
}

template <class T>
Report SolverState<T>::report_of(const Verdict& verdict) const {
  Report report{*verdict.reason(), verdict.iterations(),    verdict.relative_residual(),
                method_,           preconditioning_.kind(), backend().device()};
  if (!report.converged()) report.reason = preconditioning_.failure().value_or(report.reason);
  report.detail = preconditioning_.remark();
  return report;
}

template <class T>
std::vector<Report> SolverState<T>::solve(const Window& b, const Window& x) {
  require_system(matrix_.rows(), window_of(matrix_.storage()->values()), b, x);
  if (b.cols() == 0) return {};

  const auto values = matrix_.storage()->read_values();
  const auto width = static_cast<int>(std::min<Index>(widest_panel(b.rows()), b.cols()));
  const double setup_seconds = set_up(width);

  const Timed timed(backend(), "solve");
  const Stopwatch stopwatch;
  const Lease b_lease = b.lease(Memory::device, Intent::read);
  const Lease x_lease =
      x.lease(Memory::device, options_.use_initial_guess ? Intent::modify : Intent::overwrite);
  std::vector<Report> reports;
  for (Index first = 0; first < b.cols(); first += width) {
    for (const Verdict& verdict : checked_solve(first)(panel_of<const V>(b_lease, b, first, width),
                                                       panel_of<V>(x_lease, x, first, width))) {
      reports.push_back(report_of(verdict));
    }
  }
  const double solve_seconds = stopwatch.seconds();
  for (Report& report : reports) {
    report.setup_seconds = setup_seconds;
    report.solve_seconds = solve_seconds;
  }
  if (options_.print_view) fmt::print("{}", view());
  return reports;
}

template <class T>
std::string SolverState<T>::view() const {
  std::string text = fmt::format("matrix: {} × {}, {} entries, on {}\n", matrix_.rows(), matrix_.cols(),
                                 matrix_.storage()->columns().size(), to_string(backend().device()));
  const bool is_set_up = workspace_ != nullptr;
  text += fmt::format("method: {}{}\n",
                      is_set_up         ? to_string(method_)
                      : options_.method ? to_string(*options_.method)
                                        : "not yet chosen",
                      is_set_up && !options_.method ? " (chosen)" : "");
  if (is_set_up) text += indented(workspace_->iteration->describe());
  text += fmt::format("preconditioner: {}{}\n", to_string(preconditioning_.kind()),
                      is_set_up && workspace_->left_preconditioned ? ", on the left" : "");
  if (is_set_up) text += indented(preconditioning_.describe());
  return text + fmt::format("tolerances: relative {:g}, absolute {:g}, at most {} iterations\n",
                            relative_tolerance<RealOf<V>>(options_), options_.absolute_tolerance,
                            options_.max_iterations);
}

#define RV_INSTANTIATE(T) template class SolverState<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
