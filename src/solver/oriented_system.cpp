#include "solver/oriented_system.hpp"

#include "solver/check/probes.hpp"
#include "solver/dirichlet/left_null_space.hpp"
#include "solver/dirichlet/lifted_iteration.hpp"

namespace resolvent::detail {

template <class T>
void OrientedSystem<T>::outdate() {
  matrix_ = nullptr;
  has_products_ = false;
  if (workspace_ && (orientation_ == Orientation::adjoint || !workspace_->iteration().outlives_values()))
    drop_workspace();
}

template <class T>
void OrientedSystem<T>::drop_workspace() {
  lifted_.reset();
  workspace_.reset();
}

template <class T>
void OrientedSystem<T>::forget_method() {
  drop_workspace();
  has_products_ = false;
  conditioning.method = {};
}

template <class T>
bool OrientedSystem<T>::has_changed_unseen() const {
  return matrix_ != nullptr && inputs_.tests_error() && !matrix_->storage() &&
         !conditioning.equilibration().is_current(matrix_->checked());
}

/// An operator's fields are those of the matrix that the preconditioner is built from.
template <class T>
void OrientedSystem<T>::follow_values(MatrixSurvey<T>& survey) {
  MatrixSource<T>& matrix = oriented(inputs_.matrix(), orientation_);
  const auto [own, of_adjoint] = null_spaces();
  if (inputs_.tests_error() || own != nullptr || of_adjoint != nullptr) {
    const bool shows_own_fields = matrix.storage() || inputs_.preconditioner_matrix() == nullptr;
    const auto is_definite = [&survey, shows_own_fields] {
      return (shows_own_fields ? survey.traits() : *survey.other_traits()).looks_definite;
    };
    const SplitCsr<V>* entries = !inputs_.is_square() ? nullptr
                                 : shows_own_fields
                                     ? matrix.blocks()
                                     : oriented(*inputs_.preconditioner_matrix(), orientation_).blocks();
    conditioning.follow_values(matrix.checked(), {entries, is_definite});
  }
  try {
    if (own != nullptr || of_adjoint != nullptr)
      require_null_spaces(matrix.checked(), conditioning.equilibration(), own, of_adjoint);
  } catch (const InputError& error) {
    if (orientation_ == Orientation::plain) throw;
    throw InputError(std::string("for the transposed matrix, ") + error.what());
  }
  steering_weights_ = inputs_.tests_error() ? conditioning.equilibration().steering_weights() : std::nullopt;
  if (workspace_ && !inputs_.ranks().all(workspace_->weights() == steering_weights_)) drop_workspace();
  matrix_ = &matrix;
  survey_ = &survey;
}

/// Only the check of the error needs it.
template <class T>
void OrientedSystem<T>::follow_detected_null_space(const PreconditionerTree<T>& tree) {
  detected_.reset();
  const Subspace<V>* found = tree.detected_null_space();
  if (found != nullptr && inputs_.tests_error() && inputs_.builds_from_own_matrix())
    detected_ = left_null_space(*matrix_, survey_->traits().is_hermitian, *found);
}

/// The reduced system takes no weights, and an estimate of the spectrum would need its null space.
template <class T>
bool OrientedSystem<T>::may_reduce(const SolverOptions& options) const {
  const MethodType& method = type_of(options.method.value());
  return orientation_ == Orientation::plain && inputs_.builds_from_own_matrix() && method.iterates &&
         !method.demands.normal_equations && options.side == Side::right && !steering_weights_ &&
         !(method.needs_spectrum && null_spaces().own != nullptr);
}

/// Whether M stands for B Bᴴ, where B is this system's matrix. What stands for A Aᴴ stands for BᴴB if B is
/// Aᴴ.
template <class T>
bool OrientedSystem<T>::preconditions_rows() const {
  const bool stands_for_rows =
      inputs_.matrix().rows() < inputs_.matrix().cols() && inputs_.builds_from_own_matrix();
  return stands_for_rows == (orientation_ == Orientation::plain);
}

template <class T>
auto OrientedSystem<T>::current_products(const SolverOptions& options, PreconditionerTree<T>& tree,
                                         MatrixSource<T>& iterated) const -> Products {
  const MethodType& method = type_of(options.method.value());
  if (const RedBlackSystem<V>* reduced = may_reduce(options) ? tree.reduction() : nullptr)
    return {.iterated = reduced, .reduction = reduced};
  // With no iteration there are too few products to pay for packing.
  const auto product = [&](MatrixSource<T>& source) {
    return method.iterates ? &source.packed() : &source.exact();
  };
  if (!method.demands.normal_equations && inputs_.is_square()) return {product(iterated)};
  MatrixSource<T>& adjoint = matrix_->adjoint();
  if (matrix_->rows() <= matrix_->cols()) return {product(*matrix_), product(adjoint)};
  return {product(*matrix_), product(adjoint), nullptr, &adjoint.exact(), matrix_->norm()};
}

template <class T>
void OrientedSystem<T>::build(const SolverOptions& options, PreconditionerTree<T>& tree,
                              const DecoupledMatrix<T>* decoupled, int columns) {
  if (workspace_ && workspace_->columns() != columns) drop_workspace();
  const bool is_normal = type_of(options.method.value()).demands.normal_equations;
  // The preconditioner comes first, so that its peak of memory is over before the matrix is packed.
  SharedOperator<V> inverse;
  if (!workspace_ && !(may_reduce(options) && tree.reduction() != nullptr))
    inverse = tree.inverse(is_normal ? Orientation::plain : orientation_, columns);
  MatrixSource<T>& iterated = decoupled != nullptr ? decoupled->source() : *matrix_;
  if (!has_products_) {
    follow_detected_null_space(tree);
    products_ = current_products(options, tree, iterated);
  }
  has_products_ = true;
  if (workspace_) return;

  const bool is_for_rows = is_normal && preconditions_rows();
  if (is_for_rows && inverse && matrix_->rows() > matrix_->cols()) {
    throw InputError(
        "a transposed solve with a wide matrix needs a preconditioner for A Aᴴ, but yours stands for AᴴA");
  }
  matrix_->reserve(columns);
  if (decoupled != nullptr) iterated.reserve(columns);
  if (products_.iterated_adjoint != nullptr) matrix_->adjoint().reserve(columns);
  workspace_ =
      std::make_unique<Workspace<V>>(IterationPlan<V>{.method = *options.method,
                                                      .options = options,
                                                      .columns = columns,
                                                      .matrix = *products_.iterated,
                                                      .adjoint = products_.iterated_adjoint,
                                                      .inverse = std::move(inverse),
                                                      .reduction = products_.reduction,
                                                      .null_spaces = null_spaces(),
                                                      .weights = steering_weights_,
                                                      .is_least_squares = products_.exact_adjoint != nullptr,
                                                      .preconditions_rows = is_for_rows});
  if (decoupled == nullptr) return;
  lifted_ = make_lifted_iteration<V>(
      {matrix_->exact(), orientation_, decoupled->fixed_diagonal(), workspace_->steering()},
      workspace_->iteration());
}

template <class T>
auto OrientedSystem<T>::residual_meter() const -> ResidualMeter<V> {
  return {matrix_->checked(), inputs_.tests_error() ? conditioning.equilibration().weights() : RowWeights{},
          matrix_->rows(),    products_.exact_adjoint,
          products_.norm,     workspace_->gradient()};
}

#define RV_INSTANTIATE(T) template class OrientedSystem<T>;
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
