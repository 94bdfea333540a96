#include "solver/inputs.hpp"

#include <fmt/core.h>

#include "dense/panel.hpp"
#include "operator/edge_mesh.hpp"
#include "operator/panels.hpp"
#include "options/validation.hpp"
#include "precondition/vpbjacobi.hpp"
#include "sparse/product/product_vectors.hpp"

namespace resolvent::detail {

template <class T>
SolverInputs<T>::SolverInputs(std::unique_ptr<MatrixSource<T>> matrix, const SolverOptions& options)
    : options_(options), matrix_(std::move(matrix)), hints_(matrix_->column_layout()) {
  validate(options);
  if (is_square()) require_layout("a square system", "x", matrix_->column_layout(), matrix_->row_layout());
  const bool is_direct = options.method && !iterates(options) && matrix_->storage();
  if (!is_square() && options.method && !type_of(*options.method).demands.normal_equations && !is_direct) {
    throw InputError(fmt::format("the matrix is {} × {}, but {} needs a square one; try -ksp_type lsqr",
                                 matrix_->rows(), matrix_->cols(), to_string(*options.method)));
  }
  if (!is_square() && options.gmres_restart != SolverOptions{}.gmres_restart)
    throw InputError("-ksp_gmres_restart would have no effect, since a matrix that is not square takes lsqr");
  if (matrix_->cols() % options.block_size.value_or(1) != 0) {
    throw InputError(fmt::format("-mat_block_size {} does not divide the {} unknowns", *options.block_size,
                                 matrix_->cols()));
  }
  if (options.format && !matrix_->storage())
    throw InputError("-mat_format would have no effect on an operator");
  if (options.constant_null_space) null_space_ = constant_subspace<T>(matrix_->column_layout());
  if (is_square()) adjoint_null_space_ = null_space_;
  // No other matrix is awaited here, so options that do not suit this one can be refused at once.
  if (SolverOptions named = options; matrix_->storage() && (named.preconditioner = fixed_preconditioner()))
    make_preconditioner(for_root(std::move(named)));
}

template <class T>
void SolverInputs<T>::set_tolerances(std::optional<double> relative, std::optional<double> absolute,
                                     std::optional<Index> max_iterations) {
  SolverOptions changed = options_;
  if (relative) changed.relative_tolerance = relative;
  changed.absolute_tolerance = absolute.value_or(options_.absolute_tolerance);
  changed.max_iterations = max_iterations.value_or(options_.max_iterations);
  ranks().together([&] {
    validate(changed);
    require_same_options(ranks(), changed);
  });
  options_ = std::move(changed);
}

template <class T>
void SolverInputs<T>::use_initial_guess(bool uses) {
  ranks().together([&] { ranks().require_same("use_initial_guess: the choice", Index{uses}); });
  options_.use_initial_guess = uses;
}

template <class T>
void SolverInputs<T>::set_reuse(Reuse reuse) {
  ranks().together([&] { ranks().require_same("set_reuse: the choice", static_cast<Index>(reuse)); });
  settings_.reuse = reuse;
}

template <class T>
void SolverInputs<T>::set_shell(std::string_view prefix, ShellPreconditioner<T> shell,
                                const Notice& before_change) {
  if (prefix.starts_with('-')) prefix.remove_prefix(1);
  ranks().together([&] {
    if (!shell.apply) throw InputError("set_preconditioner: the function is empty");
    Branch root{"", options_, demands_of(options_)};
    if (prefix.empty()) root.options.preconditioner = options_.preconditioner.value_or(Preconditioner::shell);
    validate(root.options);
    std::optional<Preconditioner> there;
    if ((root.options.preconditioner = named_preconditioner(root.options))) {
      for_each_node(root, [&](const Branch& node) {
        if (node.prefix == prefix) there = node.options.preconditioner;
      });
    }
    if (there == Preconditioner::shell) return;
    throw InputError(
        there ? fmt::format("set_preconditioner: the options name -{}pc_type {}", prefix, to_string(*there))
              : fmt::format("set_preconditioner: the options have no -{}pc_type shell", prefix));
  });
  before_change();
  if (prefix.empty()) preconditioner_matrix_.reset();
  settings_.shells[std::string(prefix)] = std::move(shell);
}

template <class T>
void SolverInputs<T>::set_preconditioner_matrix(const SparseMatrix<T>& matrix, const Notice& before_change) {
  constexpr const char* call = "set_preconditioner_matrix";
  ranks().together([&] {
    require_same_context(call, matrix_->context(), matrix.context());
    require_size(call, "the number of rows", matrix.rows(), matrix_->cols());
    require_size(call, "the number of columns", matrix.cols(), matrix_->cols());
    require_layout(call, "the matrix", matrix.row_layout(), matrix_->column_layout());
    require_layout(call, "the matrix's input", matrix.column_layout(), matrix_->column_layout());
    if (options_.preconditioner && type_of(*options_.preconditioner).needs == Needs::nothing)
      throw InputError(
          fmt::format("{}: -pc_type {} uses no matrix", call, to_string(*options_.preconditioner)));
  });
  before_change();
  settings_.shells.erase("");
  preconditioner_matrix_ = make_matrix_source(matrix);
}

template <class T>
void SolverInputs<T>::set_schur_matrix(std::string_view prefix, const SparseMatrix<T>& matrix,
                                       const Notice& before_change) {
  if (prefix.starts_with('-')) prefix.remove_prefix(1);
  ranks().together([&] {
    require_same_context("set_schur_matrix", matrix_->context(), matrix.context());
    require_size("set_schur_matrix", "the number of columns", matrix.cols(), matrix.rows());
    if (!uses_preconditioner(options_, Preconditioner::fieldsplit))
      throw InputError("set_schur_matrix: the options have no -pc_type fieldsplit");
    Branch root{"", options_, demands_of(options_)};
    root.options.preconditioner = named_preconditioner(options_);
    bool is_split = false;
    for_each_node(root, [&](const Branch& node) {
      is_split |= node.prefix == prefix && node.options.preconditioner == Preconditioner::fieldsplit;
    });
    if (!is_split)
      throw InputError(fmt::format("set_schur_matrix: the options have no -{}pc_type fieldsplit", prefix));
  });
  before_change();
  settings_.schur_matrices[std::string(prefix)] = make_matrix_source(matrix);
}

template <class T>
void SolverInputs<T>::set_fields(const std::vector<Field>& fields, const Notice& after_change) {
  ranks().together([&] { hints_.set_fields(fields); });
  after_change();
}

template <class T>
auto SolverInputs<T>::subspace_of(const Window& basis, const RowLayout& layout) const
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
void SolverInputs<T>::set_null_space(const Window& basis, const Window* adjoint_basis,
                                     const Notice& before_change) {
  std::shared_ptr<Subspace<V>> own;
  std::shared_ptr<Subspace<V>> adjoints;
  ranks().together([&] {
    own = subspace_of(basis, matrix_->column_layout());
    if (is_square()) adjoints = own;
    if (adjoint_basis != nullptr) adjoints = subspace_of(*adjoint_basis, matrix_->row_layout());
  });
  before_change();
  null_space_ = std::move(own);
  adjoint_null_space_ = std::move(adjoints);
}

template <class T>
void SolverInputs<T>::set_hints(void (Hints<V>::*set)(const Window&), const Window& columns,
                                const Notice& after_change) {
  ranks().together([&] { (hints_.*set)(columns); });
  after_change();
}

template <class T>
void SolverInputs<T>::set_discrete_gradient(const SparseMatrix<T>& gradient,
                                            const DenseMatrix<T>& coordinates, const Notice& after_change) {
  std::shared_ptr<const EdgeMesh<V>> mesh;
  ranks().together(
      [&] { mesh = std::make_shared<const EdgeMesh<V>>(hints_.layout(), gradient, coordinates); });
  hints_.edge_mesh = std::move(mesh);
  after_change();
}

template <class T>
void SolverInputs<T>::set_block_sizes(IndexSpan sizes, const Notice& after_change) {
  std::vector<Index> checked;
  ranks().together([&] { checked = checked_block_sizes(sizes, hints_.layout().local_rows()); });
  hints_.block_sizes = std::move(checked);
  after_change();
}

/// Bounds on eigenvalues, and a scale, hold for one M only.
template <class T>
std::optional<Preconditioner> SolverInputs<T>::fixed_preconditioner() const {
  if (settings_.shells.contains("")) return Preconditioner::shell;
  if (const auto named = named_preconditioner(options_))  // An augmented system is Hermitian.
    return !is_square() && named == Preconditioner::lu && !options_.preconditioner ? Preconditioner::ldlt
                                                                                   : named;
  const bool fits = !is_square() || (options_.method && type_of(*options_.method).demands.normal_equations);
  if (preconditioner_matrix_ && fits) return Preconditioner::jacobi;
  if (!preconditioner_matrix_ && !matrix_->storage()) return Preconditioner::none;
  if ((options_.method && type_of(*options_.method).needs_spectrum) || options_.richardson_scale)
    return Preconditioner::jacobi;
  return std::nullopt;
}

template <class T>
bool SolverInputs<T>::leaves_factors_open() const {
  return !options_.preconditioner && fixed_preconditioner() == Preconditioner::lu && is_square() &&
         matrix_->storage() && !preconditioner_matrix_;
}

/// A preconditioner matrix stands for AᴴA already.
template <class T>
NodeInputs<T> SolverInputs<T>::for_root(SolverOptions options) const {  // NOLINT(*-unnecessary-value-param)
  if (!is_square() && options.method && !iterates(options) && preconditioner_matrix_)
    throw InputError(
        "a preconditioner matrix stands for AᴴA, which preonly does not use; try -ksp_type lsqr");
  Demands demands = demands_of(options);
  demands.hermitian = demands.hermitian || !is_square();
  demands.normal_equations = (demands.normal_equations || !is_square()) && !preconditioner_matrix_;
  return {.matrix = preconditioner_matrix_ ? preconditioner_matrix_.get() : matrix_.get(),
          .options = std::move(options),
          .demands = demands,
          .hints = &hints_,
          .settings = &settings_,
          .null_spaces = is_square() ? null_spaces() : NullSpaces<V>{},
          .is_singular = null_space_ != nullptr};
}

template <class T>
std::pair<Index, Index> SolverInputs<T>::versions() const {
  return {matrix_->version(),
          settings_.version() + (preconditioner_matrix_ ? preconditioner_matrix_->version() : 0)};
}

template <class T>
std::vector<DeviceAccess<const T>> SolverInputs<T>::guard_values() const {
  std::vector<const MatrixSource<T>*> matrices{matrix_.get(), preconditioner_matrix_.get()};
  for (const auto& entry : settings_.schur_matrices) matrices.push_back(entry.second.get());
  for (const MatrixSource<T>* matrix : matrices) {
    if (matrix != nullptr) follow_operands(matrix->storage(), matrix->split());
  }
  std::vector<DeviceAccess<const T>> guards;
  for (const MatrixSource<T>* matrix : matrices) {
    if (matrix != nullptr && matrix->storage()) guards.push_back(matrix->storage()->read_values());
    if (matrix != nullptr && matrix->split()) guards.push_back(matrix->split()->off_rank()->read_values());
  }
  return guards;
}

template <class T>
void SolverInputs<T>::require_operands(const Window& b, const Window& x, Form form) const {
  const RowLayout& rows = transposes(form) ? matrix_->column_layout() : matrix_->row_layout();
  const RowLayout& cols = transposes(form) ? matrix_->row_layout() : matrix_->column_layout();
  if (!ranks().is_alone() || b.is_distributed() || x.is_distributed()) {
    require_layout("solve", "b", b.row_layout(), rows);
    require_layout("solve", "x", x.row_layout(), cols);
  }
  const SharedStorage<T> storage = matrix_->storage();
  require_system(matrix_->context().local(), rows.local_rows(), cols.local_rows(),
                 storage ? &window_of(storage->values()) : nullptr, b.local(), x.local());
}

#define RV_INSTANTIATE(T) template class SolverInputs<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
