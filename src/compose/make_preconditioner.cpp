#include <fmt/core.h>

#include "compose/augmented_system.hpp"
#include "compose/normal_equations.hpp"
#include "compose/subdomain_solves.hpp"

namespace resolvent::detail {

template <class T>
OwnedNode<T> make_preconditioner(const NodeInputs<T>& inputs) {
  const PreconditionerType& type = type_of(inputs.options.preconditioner.value());
  const bool is_for_normal = inputs.demands.normal_equations && type.needs != Needs::nothing;
  if ((type.needs == Needs::entries || is_for_normal) && !inputs.matrix->storage()) {
    throw InputError(
        fmt::format("-{}pc_type {} needs a matrix's entries, which an operator lacks; give one to "
                    "set_preconditioner_matrix()",
                    inputs.prefix, type.name));
  }
  OwnedNode<T> node;
  if (inputs.matrix->rows() != inputs.matrix->cols() && inputs.options.method && !iterates(inputs.options)) {
    node = make_augmented_system(inputs);
  } else if (is_for_normal) {
    node = std::make_unique<NormalEquations<T>>(inputs);
  } else if (inputs.matrix->split() && type.on_ranks != OnRanks::together) {
    node = std::make_unique<SubdomainSolves<T>>(
        inputs, Decomposition{.is_gathered = type.on_ranks == OnRanks::gathered},
        Branch{.options = inputs.options, .demands = inputs.demands, .is_solver = false});
  } else {
    node = std::get<MakeNode<T>>(type.make)(inputs);
  }
  node->heading = inputs.prefix.empty() ? fmt::format("preconditioner: {}", type.name)
                                        : fmt::format("preconditioner (-{}): {}", inputs.prefix, type.name);
  return node;
}

#define RV_INSTANTIATE(T) template OwnedNode<T> make_preconditioner(const NodeInputs<T>&);
RV_FOR_EACH_SCALAR(RV_INSTANTIATE)

}  // namespace resolvent::detail
