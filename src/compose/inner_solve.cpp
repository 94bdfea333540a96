// The node for a child whose options name a Krylov method.

#include <fmt/core.h>

#include "krylov/inner_iteration.hpp"
#include "operator/node.hpp"
#include "operator/null_vectors.hpp"

namespace resolvent::detail {

namespace {

template <class T>
class InnerSolve final : public PreconditionerNode<T> {
 public:
  using V = Native<T>;

  explicit InnerSolve(const NodeInputs<T>& inputs) : inputs_(inputs) {
    const SolverOptions& options = inputs_.options;
    this->heading = fmt::format("method (-{}): {}", inputs_.prefix, to_string(options.method.value()));
    if (options.format) {
      if (!system().storage())
        throw InputError(fmt::format("-{}mat_format would have no effect on an operator", inputs_.prefix));
      in_format_ = make_matrix_source(inputs.matrix->handle(), options.format);
      inputs_.matrix = in_format_.get();
    }
    if (options.constant_null_space) {
      constants_ = constant_subspace<T>(inputs_.matrix->column_layout());
      inputs_.null_spaces = {constants_.get(), constants_.get()};
      inputs_.is_singular = true;
    }
    preconditioner_ = make_preconditioner(inputs_);
  }

  void follow_values() override {
    MatrixSource<T>& matrix = *inputs_.matrix;
    const bool kept_products = !in_format_ || matrix.ranks().all(in_format_->follow_values());
    const auto before = rows_.steering_weights();
    system().packed();
    if (inputs_.demands.normal_equations) system().adjoint().packed();
    if (equilibrates()) rows_.follow_values(matrix.checked());
    if (constants_) require_constant_null_space();
    kept_operators_ = !is_in_use_ || matrix.ranks().all(kept_products && before == rows_.steering_weights());
    preconditioner_->follow_values();
  }

  bool updates_in_place() const override {
    return kept_operators_ && outlives_values_ && preconditioner_->updates_in_place();
  }

  SharedOperator<V> inverse(Orientation orientation, int columns) override {
    const bool is_plain = orientation == Orientation::plain;
    const bool is_normal = inputs_.demands.normal_equations;
    if (!is_plain && is_normal && inputs_.options.preconditioner != Preconditioner::none)
      throw InputError(fmt::format("a transposed solve can use -{0}ksp_type lsqr only with -{0}pc_type none",
                                   inputs_.prefix));
    MatrixSource<T>& matrix = oriented(system(), orientation);
    Equilibration<V>& rows = is_plain ? rows_ : columns_;
    if (!is_plain && equilibrates()) rows.follow_values(oriented(*inputs_.matrix, orientation).checked());
    const auto made = std::make_shared<InnerIteration<V>>(
        IterationPlan<V>{.method = inputs_.options.method.value(),
                         .options = inputs_.options,
                         .columns = columns,
                         .matrix = product_of(matrix, Orientation::plain, columns),
                         .adjoint = is_normal ? &product_of(matrix, Orientation::adjoint, columns) : nullptr,
                         .inverse = preconditioner_->inverse(orientation, columns),
                         .reduction = nullptr,
                         .null_spaces = is_plain ? inputs_.null_spaces : inputs_.null_spaces.swapped(),
                         .weights = rows.steering_weights()},
        inputs_.prefix, inputs_.settings->interruption);
    is_in_use_ = true;
    outlives_values_ = made->outlives_values();
    description_ = made->describe();
    return made;
  }

  std::string remark() const override { return preconditioner_->remark(); }
  std::string describe() const override { return description_ + preconditioner_->view(); }

 private:
  /// The rows' weights come from the preconditioner's matrix even so, since that may have entries.
  MatrixSource<T>& system() const { return inputs_.system != nullptr ? *inputs_.system : *inputs_.matrix; }

  void require_constant_null_space() const {
    const MatrixSource<T>& matrix = system();
    Equilibration<V> rows;
    rows.follow_values(matrix.checked());
    try {
      require_null_vectors(matrix.checked(), rows.weights(), *constants_);
    } catch (const InputError& error) {
      throw InputError(fmt::format("-{}ksp_constant_null_space: {}", inputs_.prefix, error.what()));
    }
  }

  /// An absolute tolerance refers to the plain residual.
  bool equilibrates() const {
    return inputs_.options.norm_type == NormType::equilibrated && inputs_.options.absolute_tolerance == 0;
  }

  NodeInputs<T> inputs_;
  std::unique_ptr<MatrixSource<T>> in_format_;
  std::shared_ptr<Subspace<V>> constants_;
  OwnedNode<T> preconditioner_;
  Equilibration<V> rows_;
  Equilibration<V> columns_;
  bool is_in_use_ = false;
  bool kept_operators_ = true;
  bool outlives_values_ = true;
  std::string description_;
};

}  // namespace

template <class T>
OwnedNode<T> make_inner_solver(const NodeInputs<T>& inputs) {
  return iterates(inputs.options) ? std::make_unique<InnerSolve<T>>(inputs) : make_preconditioner(inputs);
}

#define RV_INSTANTIATE(T) template OwnedNode<T> make_inner_solver(const NodeInputs<T>&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
