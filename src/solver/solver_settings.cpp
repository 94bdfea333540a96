// What the user gives a solver.

#include <fmt/core.h>

#include "factor/panels.hpp"
#include "solver/options.hpp"
#include "solver/solver_state.hpp"

namespace resolvent::detail {

template <class T>
SolverState<T>::SolverState(std::unique_ptr<SystemMatrix<T>> matrix, const SolverOptions& options)
    : options_(options),
      implied_(sparse_preconditioner(options)),
      matrix_(std::move(matrix)),
      hints_(matrix_->column_layout()) {
  validate(options);
  if (matrix_->rows() == matrix_->cols())
    require_layout("a square system", "x", matrix_->column_layout(), matrix_->row_layout());
  if (matrix_->rows() != matrix_->cols() && options.method.value_or(Method::lsqr) != Method::lsqr) {
    throw InputError(fmt::format("the matrix is {} × {}, but {} needs a square one; try -ksp_type lsqr",
                                 matrix_->rows(), matrix_->cols(), to_string(*options.method)));
  }
  if (matrix_->cols() % options.block_size.value_or(1) != 0) {
    throw InputError(fmt::format("-mat_block_size {} does not divide the {} unknowns", *options.block_size,
                                 matrix_->cols()));
  }
  if (options.format && !matrix_->storage())
    throw InputError("-mat_format would have no effect on an operator");
  if (options.constant_null_space && matrix_->cols() > 0) {
    Vector<T> ones(matrix_->column_layout());
    ones.local().set(1);
    set_null_space(window_of(ones), nullptr);
  }
  // Nothing more is awaited here, so options that do not suit the matrix can be refused at once.
  if (const auto kind = fixed_preconditioner(); matrix_->storage() && kind && kind != Preconditioner::shell)
    std::ignore = Preconditioning<T>(ingredients(*kind, options.method), options_);
}

template <class T>
void SolverState<T>::require_idle() const {
  if (is_solving_) throw InputError("a solver cannot be used from its own callback");
}

template <class T>
void SolverState<T>::start_afresh() {
  workspace_.reset();
  versions_.reset();
  preconditioning_.reset();
  recipe_.reset();
  ladder_.reset();
  findings_.reset();
  matrix_->forget_products();
}

template <class T>
void SolverState<T>::change_settings(const std::function<void()>& check) {
  require_idle();
  ranks().together(check);
  start_afresh();
}

template <class T>
void SolverState<T>::set_tolerances(std::optional<double> relative, std::optional<double> absolute,
                                    std::optional<Index> max_iterations) {
  require_idle();
  SolverOptions changed = options_;
  if (relative) changed.relative_tolerance = relative;
  changed.absolute_tolerance = absolute.value_or(options_.absolute_tolerance);
  changed.max_iterations = max_iterations.value_or(options_.max_iterations);
  ranks().together([&] {
    validate(changed);
    require_same_options(ranks(), changed);
  });
  // GMRES's basis is no longer than the limit.
  const auto basis_for = [&](Index limit) { return std::min(limit, active_.gmres_restart); };
  if (basis_for(changed.max_iterations) != basis_for(options_.max_iterations)) workspace_.reset();
  options_.relative_tolerance = changed.relative_tolerance;
  options_.absolute_tolerance = changed.absolute_tolerance;
  options_.max_iterations = active_.max_iterations = changed.max_iterations;
  if (ladder_) ladder_->set_max_iterations(changed.max_iterations);
}

template <class T>
void SolverState<T>::set_preconditioner(Apply<T> apply) {
  change_settings([&] {
    if (!apply) throw InputError("set_preconditioner: the function is empty");
    SolverOptions as_shell = options_;
    as_shell.preconditioner = options_.preconditioner.value_or(Preconditioner::shell);
    if (as_shell.preconditioner != Preconditioner::shell) {
      throw InputError(fmt::format("set_preconditioner: the options name -pc_type {}",
                                   to_string(*options_.preconditioner)));
    }
    validate(as_shell);
  });
  preconditioner_matrix_.reset();
  users_preconditioner_ = std::make_unique<CallbackOperator<T>>(matrix_->column_layout(),
                                                                matrix_->column_layout(), std::move(apply));
}

template <class T>
void SolverState<T>::set_preconditioner_matrix(const SparseMatrix<T>& matrix) {
  constexpr const char* call = "set_preconditioner_matrix";
  change_settings([&] {
    require_same_context(call, matrix_->context(), matrix.context());
    require_size(call, "the number of rows", matrix.rows(), matrix_->cols());
    require_size(call, "the number of columns", matrix.cols(), matrix_->cols());
    require_layout(call, "the matrix", matrix.row_layout(), matrix_->column_layout());
    require_layout(call, "the matrix's input", matrix.column_layout(), matrix_->column_layout());
    if (options_.preconditioner == Preconditioner::none || options_.preconditioner == Preconditioner::shell) {
      throw InputError(
          fmt::format("{}: -pc_type {} uses no matrix", call, to_string(*options_.preconditioner)));
    }
  });
  users_preconditioner_.reset();
  preconditioner_matrix_ = make_system_matrix(matrix);
}

template <class T>
auto SolverState<T>::subspace_of(const Window& basis, const RowLayout& layout) const
    -> std::shared_ptr<Subspace<V>> {
  require_same_context("set_null_space", matrix_->context(), basis.context());
  require_size("set_null_space", "the length of the vectors", basis.global_rows(), layout.rows());
  require_layout("set_null_space", "the basis", basis.row_layout(), layout);
  if (basis.cols() > layout.rows()) {
    throw InputError(fmt::format("set_null_space: {} vectors of length {} cannot be independent",
                                 basis.cols(), layout.rows()));
  }
  if (basis.cols() == 0) return nullptr;
  const Lease lease = basis.lease(Memory::device, Intent::read);
  return std::make_shared<Subspace<V>>(backend(), ranks(), basis.rows(),
                                       panel_of<const V>(lease, basis, 0, static_cast<int>(basis.cols())),
                                       max_panel_width);
}

template <class T>
void SolverState<T>::set_null_space(const Window& basis, const Window* adjoint_basis) {
  std::shared_ptr<Subspace<V>> own;
  std::shared_ptr<Subspace<V>> adjoints;
  change_settings([&] {
    own = subspace_of(basis, matrix_->column_layout());
    if (matrix_->rows() == matrix_->cols()) adjoints = own;
    if (adjoint_basis != nullptr) adjoints = subspace_of(*adjoint_basis, matrix_->row_layout());
  });
  null_space_ = std::move(own);
  beyond_range_ = std::move(adjoints);
}

template <class T>
void SolverState<T>::set_reuse(Reuse reuse) {
  ranks().together([&] { ranks().require_same("set_reuse: the choice", static_cast<Index>(reuse)); });
  options_.multigrid.reuse = active_.multigrid.reuse = reuse;
}

template <class T>
void SolverState<T>::set_monitor(Monitor monitor, Residuals residuals) {
  require_idle();
  watchers_.monitor = std::move(monitor);
  watchers_.residuals = residuals;
}

template <class T>
void SolverState<T>::set_heartbeat(Heartbeat heartbeat) {
  require_idle();
  watchers_.heartbeat = std::move(heartbeat);
}

template <class T>
void SolverState<T>::set_near_null_space(const Window& vectors) {
  change_settings([&] { hints_.set_near_null_space(vectors); });
}

template <class T>
void SolverState<T>::set_coordinates(const Window& coordinates) {
  change_settings([&] { hints_.set_coordinates(coordinates); });
}

/// Empty if the ladder is free to choose. Chebyshev's bounds and Richardson's scale hold for one M only.
template <class T>
std::optional<Preconditioner> SolverState<T>::fixed_preconditioner() const {
  if (users_preconditioner_) return Preconditioner::shell;
  if (options_.preconditioner || implied_ != Preconditioner::jacobi || preconditioner_matrix_)
    return implied_;
  if (!matrix_->storage()) return Preconditioner::none;
  if (options_.method == Method::chebyshev || options_.richardson_scale) return Preconditioner::jacobi;
  return std::nullopt;
}

template <class T>
Brief SolverState<T>::brief() const {
  return {
      .method = options_.method,
      .preconditioner = fixed_preconditioner(),
      .is_from_other = preconditioner_matrix_ != nullptr,
      .side = options_.side,
      .may_lengthen_restart = options_.gmres_restart == SolverOptions{}.gmres_restart,
      .max_iterations = options_.max_iterations,
      .rows = matrix_->rows(),
      .cols = matrix_->cols(),
      .entries = matrix_->entries(),
      .on_accelerator = backend().is_accelerator(),
      .is_single = std::is_same_v<RealOf<V>, float>,
      .tests_error = tests_error(),
      .ranks = ranks().size(),
      .acts_like = has_subdomains(implied_) ? std::optional(likeness_of_subdomains(options_)) : std::nullopt};
}

template <class T>
Ingredients<T> SolverState<T>::ingredients(Preconditioner kind, std::optional<Method> method) const {
  using Role = typename Ingredients<T>::Role;
  const bool runs_lsqr = method == Method::lsqr || matrix_->rows() != matrix_->cols();
  const SystemMatrix<T>& source = preconditioner_matrix_ ? *preconditioner_matrix_ : *matrix_;
  return {kind,
          source.storage(),
          source.split(),
          preconditioner_matrix_ ? Role::other
          : runs_lsqr            ? Role::factor
                                 : Role::system,
          null_space_ != nullptr,
          users_preconditioner_.get(),
          preconditions_rows() ? &no_hints_ : &hints_,
          steering_weights_.has_value()};
}

#define RV_INSTANTIATE(T)                                                                       \
  template SolverState<T>::SolverState(std::unique_ptr<SystemMatrix<T>>, const SolverOptions&); \
  template void SolverState<T>::require_idle() const;                                           \
  template void SolverState<T>::set_tolerances(std::optional<double>, std::optional<double>,    \
                                               std::optional<Index>);                           \
  template void SolverState<T>::set_preconditioner(Apply<T>);                                   \
  template void SolverState<T>::set_preconditioner_matrix(const SparseMatrix<T>&);              \
  template void SolverState<T>::start_afresh();                                                 \
  template void SolverState<T>::set_reuse(Reuse);                                               \
  template void SolverState<T>::set_null_space(const Window&, const Window*);                   \
  template void SolverState<T>::set_monitor(Monitor, Residuals);                                \
  template void SolverState<T>::set_heartbeat(Heartbeat);                                       \
  template void SolverState<T>::set_near_null_space(const Window&);                             \
  template void SolverState<T>::set_coordinates(const Window&);                                 \
  template std::optional<Preconditioner> SolverState<T>::fixed_preconditioner() const;          \
  template Brief SolverState<T>::brief() const;                                                 \
  template Ingredients<T> SolverState<T>::ingredients(Preconditioner, std::optional<Method>) const;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
