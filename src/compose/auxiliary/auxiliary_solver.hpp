#pragma once

#include "operator/node.hpp"

namespace resolvent::detail {

/// A child that solves with a scalar matrix of its parent's making. The parent keeps the values up to date.
template <class T>
class AuxiliarySolver final : public PreconditionerNode<T> {
 public:
  using V = Native<T>;

  AuxiliarySolver(const NodeInputs<T>& parent, Branch branch, const SparseMatrix<T>& matrix)
      : matrix_(make_matrix_source(matrix)), hints_(matrix.row_layout()) {
    branch.options.block_size = branch.options.block_size.value_or(1);
    matrix_->follow_values();
    child_ = make_inner_solver(parent.for_child(branch, *matrix_, hints_));
    this->heading = child_->heading;
  }

  void follow_values() override {
    kept_products_ = matrix_->ranks().all(matrix_->follow_values());
    child_->follow_values();
  }
  bool updates_in_place() const override { return kept_products_ && child_->updates_in_place(); }
  SharedOperator<V> inverse(Orientation orientation, int columns) override {
    return child_->inverse(orientation, columns);
  }
  std::string remark() const override { return child_->remark(); }
  std::string describe() const override { return child_->describe(); }

 private:
  std::unique_ptr<MatrixSource<T>> matrix_;
  Hints<V> hints_;
  OwnedNode<T> child_;
  bool kept_products_ = true;
};

/// What a child's inverse() gave, in which null stands for the identity.
template <class V>
struct ChildInverse {
  SharedOperator<V> inverse;

  void apply(Backend& backend, Index rows, Columns<const V> x, Columns<V> y, StopFlags stopped) const {
    inverse ? inverse->apply(x, y, stopped) : copy_columns(backend, rows, x, y, stopped);
  }
  int launches() const { return inverse ? inverse->launches() : 1; }
  bool can_be_captured() const { return !inverse || inverse->can_be_captured(); }
};

/// A container's entries as kernels see them, while the guard lasts.
template <class Guard>
auto* native_data(const Guard& guard) {
  using T = std::remove_pointer_t<decltype(guard.data())>;
  using V = Native<std::remove_const_t<T>>;
  return reinterpret_cast<std::conditional_t<std::is_const_v<T>, const V, V>*>(guard.data());
}

}  // namespace resolvent::detail
