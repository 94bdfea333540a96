#pragma once

#include "resolvent/options.hpp"
#include "vector/operator.hpp"

namespace resolvent::detail {

/// CG if the matrix is Hermitian with a diagonal of one sign, as a definite one is; else GMRES.
/// The diagonal is in device memory. It costs two products, and blocks.
template <class V>
Method choose_method(const Operator<V>& matrix, const V* diagonal);

}  // namespace resolvent::detail
