#pragma once

#include "compose/normal_matrix.hpp"
#include "operator/node.hpp"

namespace resolvent::detail {

/// A preconditioner for AᴴA, or for A Aᴴ if A is wide. For a diagonal one, only the diagonal is formed.
template <class T>
class NormalEquations final : public PreconditionerNode<T> {
 public:
  using V = Native<T>;

  explicit NormalEquations(const NodeInputs<T>& inputs)
      : inputs_(inputs), is_for_rows_(inputs.matrix->rows() < inputs.matrix->cols()) {}

  void follow_values() override {
    if (child_) {
      refresh_();
      kept_products_ = matrix_->ranks().all(matrix_->follow_values());
    } else {
      form_matrix();
    }
    saying_where([&] { child_->follow_values(); });
  }

  bool updates_in_place() const override { return child_ && kept_products_ && child_->updates_in_place(); }

  SharedOperator<V> inverse(Orientation orientation, int columns) override {
    return saying_where([&] { return child_->inverse(orientation, columns); });
  }

  std::string remark() const override {
    const std::string own = child_ ? child_->remark() : "";
    return own.empty() ? own : where() + own;
  }
  std::string describe() const override { return child_ ? child_->describe() : ""; }

 private:
  std::string where() const { return is_for_rows_ ? "for A Aᴴ, " : "for AᴴA, "; }

  template <class Work>
  auto saying_where(Work work) const try {
    return work();
  } catch (const FactorisationError& error) {
    throw FactorisationError(where() + error.what(), error.cause(), error.column());
  }

  void form_matrix() {
    const MatrixSource<T>& a = *inputs_.matrix;
    if (type_of(inputs_.options.preconditioner.value()).properties.is_diagonal()) {
      const Derived<T> diagonal = a.split() ? derive_normal_diagonal(a.split(), is_for_rows_)
                                            : derive_normal_diagonal(a.storage(), is_for_rows_);
      matrix_ = make_matrix_source(handle_on(diagonal.matrix));
      refresh_ = diagonal.refresh;
    } else {
      const auto product = std::make_shared<DerivedMatrix<T>>(normal_matrix(a.handle()));
      matrix_ = make_matrix_source<T>(*product);
      refresh_ = [product] { product->refresh(); };
    }
    matrix_->follow_values();
    no_hints_.emplace(matrix_->column_layout());  // The user has said nothing of the unknowns of A Aᴴ.
    Branch same{.options = inputs_.options, .demands = inputs_.demands};
    same.demands.normal_equations = false;
    child_ =
        make_preconditioner(inputs_.for_child(same, *matrix_, is_for_rows_ ? *no_hints_ : *inputs_.hints));
  }

  NodeInputs<T> inputs_;
  bool is_for_rows_;
  std::unique_ptr<MatrixSource<T>> matrix_;
  std::function<void()> refresh_;
  std::optional<Hints<V>> no_hints_;
  OwnedNode<T> child_;
  bool kept_products_ = true;
};

}  // namespace resolvent::detail
