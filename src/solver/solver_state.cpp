#include "solver/solver_state.hpp"

#include <fmt/core.h>

#include "factor/factorisation.hpp"
#include "factor/panels.hpp"
#include "krylov/method.hpp"
#include "precondition/block_jacobi.hpp"
#include "precondition/jacobi.hpp"
#include "solver/choice.hpp"
#include "solver/options.hpp"
#include "solver/reduced_iteration.hpp"

namespace resolvent::detail {

namespace {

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
      return make_preonly(system);
  }
  throw InputError("the options name no known method");
}

bool is_direct(Preconditioner kind) { return kind == Preconditioner::lu || kind == Preconditioner::cholesky; }

StopReason reason_for(const FactorisationError& failure, Preconditioner kind) {
  using Cause = FactorisationError::Cause;
  if (failure.cause() == Cause::not_finite) return StopReason::not_finite;
  if (!is_direct(kind)) return StopReason::preconditioner_failed;
  return kind == Preconditioner::cholesky ? StopReason::indefinite_matrix : StopReason::singular;
}

}  // namespace

template <class T>
SolverState<T>::SolverState(std::shared_ptr<SparseStorage<T>> matrix, const SolverOptions& options)
    : matrix_(std::move(matrix)), options_(options), kind_(sparse_preconditioner(options)) {
  validate(options);
  if (kind_ == Preconditioner::qr)
    throw InputError("-pc_type qr needs a dense matrix, but this one is sparse");
  if (matrix_->rows() != matrix_->cols()) {
    throw InputError(fmt::format("the matrix is {} × {}, but a sparse solve needs a square one",
                                 matrix_->rows(), matrix_->cols()));
  }
  if (is_factorisation(kind_))
    plan_.emplace(backend(), matrix_->rows(), kind_, options.factor, options.sor_omega.value_or(1));
  if (options.format && options.format != matrix_->format()) {
    matrix_ = matrix_->with_values(shared(matrix_->values()), *options.format);
  }
}

template <class T>
Method SolverState<T>::method_for(const Csr<V>& csr) const {
  if (options_.method) return *options_.method;
  if (is_direct(kind_)) return Method::preonly;
  if (kind_ == Preconditioner::ilu) return Method::gmres;
  const Buffer<V> diagonal(backend(), csr.rows);
  matrix_->find_diagonal(csr, diagonal.data());
  return choose_method(*true_matrix_, diagonal.data());
}

template <class T>
auto SolverState<T>::make_inverse(const Pattern& pattern) const -> std::unique_ptr<ApproximateInverse<V>> {
  if (plan_) return make_factorisation<V>(backend(), pattern, *plan_);
  if (kind_ == Preconditioner::jacobi) return std::make_unique<Jacobi<V>>(backend(), pattern.rows);
  if (kind_ == Preconditioner::none) return nullptr;
  return std::make_unique<BlockJacobi<V>>(backend(), pattern, options_.block_size);
}

/// Once the pattern or the values have ruled it out, the general factorisation takes over for good.
template <class T>
bool SolverState<T>::try_red_black(const Csr<V>& csr) {
  if (inverse_ || !plan_ || !plan_->allows_reduction() || method_ == Method::preonly ||
      options_.side == Side::left) {
    return false;
  }
  if (!red_black_) red_black_ = RedBlackSystem<V>::make(backend(), csr);
  if (red_black_ && !red_black_->set_values(csr, plan_->keeps_signs())) red_black_.reset();
  return red_black_ != nullptr;
}

template <class T>
void SolverState<T>::follow_values(const Csr<V>& csr) {
  workspace_.reset();
  version_.reset();
  failure_.reset();
  true_matrix_.emplace(backend(), csr, matrix_->plan(), Packed<V>{}, 1);
  method_ = method_for(csr);
  if (!try_red_black(csr)) {
    // A direct solve has too few products to pay for packing.
    fast_matrix_.emplace(backend(), csr, matrix_->plan(),
                         method_ != Method::preonly ? matrix_->packed(csr) : Packed<V>{},
                         widest_panel(csr.rows));
    if (!inverse_) inverse_ = make_inverse(csr);
    try {
      if (inverse_) inverse_->set_values(csr);
    } catch (const FactorisationError& error) {
      failure_ = error;
    }
  }
  version_ = matrix_->version();
}

template <class T>
auto SolverState<T>::make_workspace(int columns) const -> std::unique_ptr<Workspace> {
  const auto method_on = [&](const Operator<V>& matrix, const Operator<V>* on_the_right) {
    const Index restart =
        std::max<Index>(1, std::min({options_.gmres_restart, options_.max_iterations, matrix.rows()}));
    auto method = make_method<V>(method_, {matrix, on_the_right, columns, static_cast<int>(restart)});
    method->capture();
    return method;
  };
  const bool has_sides = method_ == Method::bcgs || method_ == Method::gmres;
  auto workspace = std::make_unique<Workspace>();
  workspace->columns = columns;
  if (red_black_) {
    workspace->iteration = std::make_unique<ReducedIteration<V>>(
        *red_black_, method_on(*red_black_, &red_black_->preconditioner()));
  } else if (has_sides && options_.side == Side::left && preconditioner() != nullptr) {
    workspace->iteration =
        method_on(workspace->left_preconditioned.emplace(*fast_matrix_, *preconditioner(), columns), nullptr);
  } else {
    workspace->iteration = method_on(*fast_matrix_, preconditioner());
  }
  return workspace;
}

template <class T>
double SolverState<T>::set_up(const Csr<V>& csr, int columns) {
  if (version_ == matrix_->version() && workspace_ && workspace_->columns == columns) return 0;

  const Timed timed(backend(), "solver set-up");
  const Stopwatch stopwatch;
  if (version_ != matrix_->version()) follow_values(csr);
  workspace_.reset();
  workspace_ = make_workspace(columns);
  backend().wait();
  return stopwatch.seconds();
}

/// If the preconditioner failed, the solve only measures the residual of the x that it starts from.
template <class T>
CheckedSolve<Native<T>> SolverState<T>::checked_solve(const Csr<V>& csr) const {
  const Verdict::Rules rules{relative_tolerance<RealOf<V>>(options_), options_.absolute_tolerance,
                             failure_ ? 0 : options_.max_iterations, epsilon<V>};
  return {csr,
          *true_matrix_,
          workspace_->left_preconditioned ? preconditioner() : nullptr,
          *workspace_->iteration,
          rules,
          options_.use_initial_guess};
}

template <class T>
Report SolverState<T>::report_of(const Verdict& verdict) const {
  Report report{*verdict.reason(), verdict.iterations(), verdict.relative_residual(), method_, kind_,
                backend().device()};
  if (failure_ && !report.converged()) report.reason = reason_for(*failure_, kind_);
  if (inverse_) report.detail = failure_ ? failure_->what() : inverse_->remark();
  return report;
}

template <class T>
std::vector<Report> SolverState<T>::solve(const Window& b, const Window& x) {
  require_system(matrix_->rows(), window_of(matrix_->values()), b, x);
  if (b.cols() == 0) return {};

  const auto values = matrix_->values().device_read();
  const auto width = static_cast<int>(std::min<Index>(widest_panel(b.rows()), b.cols()));
  const double setup_seconds = set_up(matrix_->csr(values), width);

  const Timed timed(backend(), "solve");
  const Stopwatch stopwatch;
  const Lease b_lease = b.lease(Memory::device, Intent::read);
  const Lease x_lease =
      x.lease(Memory::device, options_.use_initial_guess ? Intent::modify : Intent::overwrite);
  std::vector<Report> reports;
  for (Index first = 0; first < b.cols(); first += width) {
    for (const Verdict& verdict : checked_solve(matrix_->csr(values))(
             panel_of<const V>(b_lease, b, first, width), panel_of<V>(x_lease, x, first, width))) {
      reports.push_back(report_of(verdict));
    }
  }
  const double solve_seconds = stopwatch.seconds();
  for (Report& report : reports) {
    report.setup_seconds = setup_seconds;
    report.solve_seconds = solve_seconds;
  }
  return reports;
}

#define RV_INSTANTIATE(T) template class SolverState<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
