#pragma once

// What products with seeded random vectors tell of an operator. Each of these blocks.

#include "precondition/null_space.hpp"

namespace resolvent::detail {

/// If uᴴ(Av) = (Au)ᴴv for random u and v, then almost surely A = Aᴴ. Unlike a comparison of entries this
/// needs no search, and allows the asymmetry that rounding leaves in an assembled matrix.
/// The diagonal is in device memory, or null if it is not known.
template <class V>
bool is_hermitian(const Operator<V>& matrix, const V* diagonal);

/// A lower bound on ‖A‖₂, by the power method.
template <class V>
double estimate_norm(const Operator<V>& matrix, const Operator<V>& adjoint);

/// Throws InputError if A is far from annihilating one of the vectors.
template <class V>
void require_null_vectors(const Operator<V>& matrix, Index cols, const Subspace<V>& null_space);

}  // namespace resolvent::detail
