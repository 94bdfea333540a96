#pragma once

#include "resolvent/options.hpp"
#include "solver/system_matrix.hpp"

namespace resolvent::detail {

/// The method that suits the matrix and the preconditioner. It may cost two products, and block.
template <class T>
Method choose_method(const SystemMatrix<T>& matrix, Preconditioner kind);

}  // namespace resolvent::detail
