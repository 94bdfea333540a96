#include <fmt/core.h>

#include "operator/callback_operator.hpp"
#include "operator/node.hpp"

namespace resolvent::detail {

namespace {

/// The user's functions, which are looked up by the node's prefix.
template <class T>
class Shell final : public PreconditionerNode<T> {
 public:
  explicit Shell(const NodeInputs<T>& inputs)
      : matrix_(*inputs.matrix), settings_(*inputs.settings), prefix_(inputs.prefix) {}

  void follow_values() override {
    const auto& set_up = functions().set_up;
    if (!set_up) return;
    if (!matrix_.storage())
      throw InputError("a shell preconditioner's set_up needs a matrix, but this is an operator");
    matrix_.ranks().together([&] { set_up(matrix_.handle()); });
  }

  SharedOperator<Native<T>> inverse(Orientation orientation, int /*columns*/) override {
    const Apply<T>& apply = orientation == Orientation::plain ? functions().apply : functions().apply_adjoint;
    if (!apply) {
      throw InputError(fmt::format(
          "a transposed solve needs the apply_adjoint of -{}pc_type shell, which is empty", prefix_));
    }
    return std::make_shared<CallbackOperator<T>>(matrix_.column_layout(), matrix_.column_layout(), apply);
  }

 private:
  const ShellPreconditioner<T>& functions() const {
    const auto found = settings_.shells.find(prefix_);
    if (found == settings_.shells.end())
      throw InputError(
          fmt::format("-{}pc_type shell needs a function, given to set_preconditioner()", prefix_));
    return found->second;
  }

  MatrixSource<T>& matrix_;
  const TreeSettings<T>& settings_;
  std::string prefix_;
};

}  // namespace

const PreconditionerType shell_type{
    .name = "shell", .properties = {.varies = true}, .needs = Needs::nothing, .make = makers_of<Shell>};

}  // namespace resolvent::detail
