#include "operator/node.hpp"

namespace resolvent::detail {

namespace {

/// M = I
template <class T>
class NoPreconditioner final : public PreconditionerNode<T> {
 public:
  explicit NoPreconditioner(const NodeInputs<T>& /*inputs*/) {}

  void follow_values() override {}
  SharedOperator<Native<T>> inverse(Orientation /*orientation*/, int /*columns*/) override { return nullptr; }
};

}  // namespace

const PreconditionerType none_type{.name = "none",
                                   .properties = {.reach = Reach::identity, .cost = 0},
                                   .needs = Needs::nothing,
                                   .make = makers_of<NoPreconditioner>};

}  // namespace resolvent::detail
