#pragma once

// What products with seeded random vectors tell of an operator. Each of these blocks.

#include "precondition/null_space.hpp"

namespace resolvent::detail {

/// A lower bound on ‖A‖₂, by the power method.
template <class V>
double estimate_norm(const Operator<V>& matrix, const Operator<V>& adjoint);

/// Throws InputError if A is far from annihilating one of the vectors.
template <class V>
void require_null_vectors(const Operator<V>& matrix, Index cols, const Subspace<V>& null_space);

}  // namespace resolvent::detail
