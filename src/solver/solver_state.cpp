#include "solver/solver_state.hpp"

#include <fmt/core.h>

#include "core/operation.hpp"
#include "solver/choice.hpp"
#include "solver/options.hpp"

namespace resolvent::detail {

namespace {

constexpr Index widest_panel = 16;

template <class V>
std::unique_ptr<KrylovMethod<V>> make_method(Method method, const System<V>& system) {
  switch (method) {
    case Method::cg:
      return make_cg(system);
    case Method::bcgs:
      return make_bicgstab(system);
    case Method::gmres:
      return make_gmres(system);
    case Method::preonly:
      break;
  }
  throw InputError("the options name no known method");
}

}  // namespace

template <class T>
SolverState<T>::SolverState(std::shared_ptr<SparseStorage<T>> matrix, const SolverOptions& options)
    : matrix_(std::move(matrix)), options_(options) {
  validate(options);
  refuse_direct_solve(options);
  if (matrix_->rows() != matrix_->cols()) {
    throw InputError(fmt::format("the matrix is {} × {}, but cg, bcgs and gmres need a square one",
                                 matrix_->rows(), matrix_->cols()));
  }
}

/// Columns that are solved together share their launches, which matters only while the vectors are short.
template <class T>
int SolverState<T>::panel_width(Index columns) const {
  constexpr Index entries_that_hide_a_launch = Index{1} << 22;
  return static_cast<int>(std::clamp<Index>(entries_that_hide_a_launch / (matrix_->rows() + 1), 1,
                                            std::min(widest_panel, columns)));
}

template <class T>
void SolverState<T>::follow_values(const Csr<V>& csr) {
  const Packed<V> packed = matrix_->packed(csr);
  if (!true_matrix_) true_matrix_.emplace(backend(), csr, matrix_->plan(), Packed<V>{}, 1);
  if (!fast_matrix_) fast_matrix_.emplace(backend(), csr, matrix_->plan(), packed, panel_width(widest_panel));

  const bool wants_jacobi = preconditioner() == Preconditioner::jacobi;
  const Buffer<V> diagonal(backend(), wants_jacobi || !options_.method ? csr.rows : 0);
  if (diagonal.size() > 0) matrix_->find_diagonal(csr, diagonal.data());
  if (wants_jacobi) {
    if (!jacobi_) jacobi_.emplace(backend(), csr.rows);
    jacobi_->set_diagonal(diagonal.data());
  }
  method_ = options_.method ? *options_.method : choose_method(*fast_matrix_, diagonal.data());
}

template <class T>
auto SolverState<T>::make_workspace(int columns) const -> std::unique_ptr<Workspace> {
  auto workspace = std::make_unique<Workspace>();
  workspace->method = method_;
  workspace->columns = columns;
  const Operator<V>* matrix = &*fast_matrix_;
  const Operator<V>* right_preconditioner = jacobi_ ? &*jacobi_ : nullptr;
  // CG preconditions symmetrically, and has the same iterates on either side.
  if (options_.side == Side::left && method_ != Method::cg && jacobi_) {
    matrix = &workspace->left_preconditioned.emplace(*fast_matrix_, *jacobi_, columns);
    right_preconditioner = nullptr;
  }
  const Index restart =
      std::max<Index>(1, std::min({options_.gmres_restart, options_.max_iterations, matrix_->rows()}));
  workspace->krylov =
      make_method<V>(method_, {*matrix, right_preconditioner, columns, static_cast<int>(restart)});
  workspace->krylov->capture();
  return workspace;
}

template <class T>
double SolverState<T>::set_up(const Csr<V>& csr, int columns) {
  const auto workspace_fits = [&] {
    return workspace_ && workspace_->method == method_ && workspace_->columns == columns;
  };
  if (version_ == matrix_->version() && workspace_fits()) return 0;

  const Timed timed(backend(), "solver set-up");
  const Stopwatch stopwatch;
  if (version_ != matrix_->version()) {
    follow_values(csr);
    version_ = matrix_->version();
  }
  if (!workspace_fits()) {
    workspace_.reset();
    workspace_ = make_workspace(columns);
  }
  backend().wait();
  return stopwatch.seconds();
}

template <class T>
CheckedSolve<Native<T>> SolverState<T>::checked_solve() const {
  const bool on_the_left = workspace_->left_preconditioned.has_value();
  const Verdict::Rules rules{relative_tolerance<RealOf<V>>(options_), options_.absolute_tolerance,
                             options_.max_iterations, epsilon<V>};
  return {*true_matrix_, on_the_left ? &*jacobi_ : nullptr, *workspace_->krylov, rules,
          options_.use_initial_guess};
}

template <class T>
std::vector<Report> SolverState<T>::solve(const Window& b, const Window& x) {
  require_same_context("solve", matrix_->context(), b.context());
  require_same_context("solve", matrix_->context(), x.context());
  require_size("solve", "the length of b", b.rows(), matrix_->rows());
  require_size("solve", "the length of x", x.rows(), matrix_->cols());
  require_size("solve", "the number of columns of x", x.cols(), b.cols());
  if (b.cols() == 0) return {};

  const auto values = matrix_->values().device_read();
  const int width = panel_width(b.cols());
  const double setup_seconds = set_up(matrix_->csr(values), width);

  const Timed timed(backend(), "solve");
  const Stopwatch stopwatch;
  const Lease b_lease = b.lease(Memory::device, Intent::read);
  const Lease x_lease =
      x.lease(Memory::device, options_.use_initial_guess ? Intent::modify : Intent::overwrite);
  const auto panel = [&]<class Value>(Value* data, const Window& window, Index first) {
    const Index stride = window.rows() > 0 ? window.leading_dimension() : 0;
    return Columns<Value>{data + first * stride, stride,
                          static_cast<int>(std::min<Index>(width, b.cols() - first))};
  };

  std::vector<Report> reports;
  for (Index first = 0; first < b.cols(); first += width) {
    for (const Verdict& verdict : checked_solve()(panel(static_cast<const V*>(b_lease.data()), b, first),
                                                  panel(static_cast<V*>(x_lease.data()), x, first))) {
      reports.push_back({*verdict.reason(), verdict.iterations(), verdict.relative_residual(), method_,
                         preconditioner(), backend().device(), setup_seconds});
    }
  }
  const double solve_seconds = stopwatch.seconds();
  for (Report& report : reports) report.solve_seconds = solve_seconds;
  return reports;
}

#define RV_INSTANTIATE(T) template class SolverState<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
