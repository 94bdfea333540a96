#pragma once

#include "operator/node.hpp"

namespace resolvent::detail {

/// For a matrix that is not square, a node whose inverse is the pseudoinverse. The options name the complete
/// factors of its augmented system.
template <class T>
OwnedNode<T> make_augmented_system(const NodeInputs<T>& inputs);

}  // namespace resolvent::detail
