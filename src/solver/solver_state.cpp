// A solver's set-up and solve.

#include "solver/solver_state.hpp"

#include <fmt/core.h>

#include "factor/panels.hpp"
#include "krylov/method.hpp"
#include "solver/choice.hpp"
#include "solver/options.hpp"
#include "solver/probes.hpp"
#include "solver/reduced_iteration.hpp"

namespace resolvent::detail {

namespace {

/// Keeps writers away from the matrix's values, if there are any.
template <class T>
std::optional<DeviceAccess<const T>> guard_on(const SystemMatrix<T>* matrix) {
  if (matrix == nullptr || !matrix->storage()) return std::nullopt;
  return matrix->storage()->read_values();
}

class RaisedFlag {
 public:
  explicit RaisedFlag(bool& flag) : flag_(flag) { flag_ = true; }
  RaisedFlag(const RaisedFlag&) = delete;
  RaisedFlag& operator=(const RaisedFlag&) = delete;
  ~RaisedFlag() { flag_ = false; }

 private:
  bool& flag_;
};

}  // namespace

template <class T>
std::pair<Index, Index> SolverState<T>::versions() const {
  const auto version_of = [](const auto& matrix) {
    return matrix && matrix->storage() ? matrix->storage()->version() : 0;
  };
  return {version_of(matrix_), version_of(preconditioner_matrix_)};
}

template <class T>
auto SolverState<T>::current_products() -> Products {
  if (preconditioning_->reduction() != nullptr) return {preconditioning_->reduction()};
  if (method_ == Method::preonly) return {&matrix_->exact()};  // It has too few products to pay for packing.
  if (method_ != Method::lsqr) return {&matrix_->packed()};
  SystemMatrix<T>& adjoint = matrix_->adjoint();
  if (matrix_->rows() <= matrix_->cols()) return {&matrix_->packed(), &adjoint.packed()};
  return {&matrix_->packed(), &adjoint.packed(), &adjoint.exact(), matrix_->norm()};
}

/// The workspace, with its graphs, survives only if every operator that it refers to does.
template <class T>
void SolverState<T>::follow_values() {
  std::unique_ptr<Workspace> kept = std::move(workspace_);
  versions_.reset();
  if (!preconditioning_) preconditioning_.emplace(ingredients(), options_);
  if (kept && !(kept->iteration->outlives_values() && preconditioning_->updates_in_place())) kept.reset();
  if (!matrix_->follow_values()) kept.reset();
  if (preconditioner_matrix_) preconditioner_matrix_->follow_values();
  if (null_space_) require_null_vectors(matrix_->exact(), matrix_->cols(), *null_space_);

  const Method method = options_.method ? *options_.method
                                        : choose_method(*matrix_, preconditioner_matrix_.get(),
                                                        preconditioning_->kind(), options_.side);
  if (std::exchange(method_, method) != method) kept.reset();
  if (!preconditioning_->follow_values(method)) kept.reset();
  products_ = current_products();
  workspace_ = std::move(kept);
  versions_ = versions();
}

template <class T>
auto SolverState<T>::make_workspace(int columns) const -> std::unique_ptr<Workspace> {
  auto workspace = std::make_unique<Workspace>();
  workspace->columns = columns;
  preconditioning_->reserve(columns);
  if (beyond_range_) workspace->projected_rhs = Buffer<V>(backend(), matrix_->rows() * columns);
  if (products_.exact_adjoint != nullptr) workspace->gradient = Buffer<V>(backend(), matrix_->cols());

  // A diagonal is never close to singular where A is, so it stays folded in, and x alone is projected.
  const Operator<V>* inverse = preconditioning_->inverse();
  if (null_space_ && inverse != nullptr && inverse->divisors() == nullptr)
    inverse = &workspace->projected.emplace(*inverse, *null_space_);
  workspace->inverse = inverse;

  const auto method_on = [&](const Operator<V>& matrix, const Operator<V>* on_the_right) {
    return make_method<V>(
        method_, {matrix, on_the_right, columns, options_, products_.iterated_adjoint, beyond_range_.get()});
  };
  const bool has_sides = method_ == Method::bcgs || method_ == Method::gmres;
  if (const RedBlackSystem<V>* reduced = preconditioning_->reduction()) {
    workspace->iteration =
        std::make_unique<ReducedIteration<V>>(*reduced, method_on(*reduced, &reduced->preconditioner()));
  } else if (has_sides && options_.side == Side::left && inverse != nullptr) {
    workspace->iteration =
        method_on(workspace->left_preconditioned.emplace(*products_.iterated, *inverse, columns), nullptr);
  } else {
    workspace->iteration = method_on(*products_.iterated, inverse);
  }
  return workspace;
}

template <class T>
double SolverState<T>::set_up(int columns) {
  if (workspace_ && workspace_->columns != columns) workspace_.reset();
  if (versions_ == versions() && workspace_) return 0;

  const Timed timed(backend(), "solver set-up");
  const Stopwatch stopwatch;
  if (versions_ != versions()) follow_values();
  if (!workspace_) workspace_ = make_workspace(columns);
  backend().wait();
  return stopwatch.seconds();
}

/// If the preconditioner failed, the solve only measures the residual of the x that it starts from.
template <class T>
CheckedSolve<Native<T>> SolverState<T>::checked_solve(Index first_column) const {
  return {.meter = {matrix_->exact(), matrix_->csr(), products_.exact_adjoint, products_.norm,
                    workspace_->gradient.data()},
          .unknowns = matrix_->cols(),
          .left_preconditioner = workspace_->left_preconditioned ? workspace_->inverse : nullptr,
          .method = *workspace_->iteration,
          .rules = {relative_tolerance<RealOf<V>>(options_), options_.absolute_tolerance,
                    preconditioning_->failure() ? 0 : options_.max_iterations, epsilon<V>, products_.norm},
          .use_initial_guess = options_.use_initial_guess,
          .watchers = watchers_.for_panel(first_column, options_),
          .null_space = null_space_.get(),
          .beyond_range = beyond_range_.get(),
          .projected_rhs = workspace_->projected_rhs.data()};
}

template <class T>
Report SolverState<T>::report_of(const Verdict& verdict) const {
  Report report{*verdict.reason(), verdict.iterations(),     verdict.relative_residual(),
                method_,           preconditioning_->kind(), backend().device()};
  if (!report.converged()) report.reason = preconditioning_->failure().value_or(report.reason);
  report.detail = preconditioning_->remark();
  if (report.detail.empty() && verdict.slope() &&
      report.relative_residual > relative_tolerance<RealOf<V>>(options_))
    report.detail = fmt::format("least squares: ‖Aᴴr‖ / (‖A‖ ‖r‖) = {:.2e}", *verdict.slope());
  return report;
}

template <class T>
std::vector<Report> SolverState<T>::solve(const Window& b, const Window& x) {
  require_idle();
  const RaisedFlag solving(is_solving_);
  const SharedStorage<T> storage = matrix_->storage();
  require_system(matrix_->context(), matrix_->rows(), matrix_->cols(),
                 storage ? &window_of(storage->values()) : nullptr, b, x);
  if (b.cols() == 0) return {};

  const std::array guards{guard_on(matrix_.get()), guard_on(preconditioner_matrix_.get())};
  const auto width = static_cast<int>(std::min<Index>(widest_panel(std::max(b.rows(), x.rows())), b.cols()));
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
    if (options_.print_reason) fmt::print("{}\n", to_string(report));
  }
  if (options_.print_view) fmt::print("{}", view());
  return reports;
}

#define RV_INSTANTIATE(T) template std::vector<Report> SolverState<T>::solve(const Window&, const Window&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
