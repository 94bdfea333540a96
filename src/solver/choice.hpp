#pragma once

#include "resolvent/options.hpp"
#include "solver/system_matrix.hpp"

namespace resolvent::detail {

/// The method that suits the matrix and the preconditioner. `other` is the matrix that the preconditioner is
/// built from, or null if that is no other. It may cost two products with each, and block.
template <class T>
Method choose_method(const SystemMatrix<T>& matrix, const SystemMatrix<T>* other, Preconditioner kind,
                     Side side);

}  // namespace resolvent::detail
