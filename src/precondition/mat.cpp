#include "operator/node.hpp"

namespace resolvent::detail {

namespace {

/// M⁻¹ is the preconditioner matrix itself, for one who has an approximate inverse at hand.
template <class T>
class MatrixProduct final : public PreconditionerNode<T> {
 public:
  explicit MatrixProduct(const NodeInputs<T>& inputs) : matrix_(*inputs.matrix) {}

  void follow_values() override { matrix_.packed(); }

  SharedOperator<Native<T>> inverse(Orientation orientation, int columns) override {
    return borrowed(product_of(matrix_, orientation, columns));
  }

 private:
  MatrixSource<T>& matrix_;
};

}  // namespace

const PreconditionerType mat_type{
    .name = "mat", .properties = {.cost = 1}, .needs = Needs::products, .make = makers_of<MatrixProduct>};

}  // namespace resolvent::detail
