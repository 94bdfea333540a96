#pragma once

// What products with seeded random vectors tell of an operator. Each of these blocks.

#include "operator/equilibration.hpp"
#include "operator/null_space.hpp"

namespace resolvent::detail {

/// ‖A(u + v) − Au − Av‖ / ‖A(u + v)‖, which for a matrix is rounding.
template <class V>
double measure_nonlinearity(const Operator<V>& matrix, Index cols);

/// Throws InputError unless each equilibrated row of A annihilates each vector of the first space, and Aᴴ
/// those of the second. Either may be null.
template <class V>
void require_null_spaces(const CheckedMatrix<V>& matrix, const Equilibration<V>& rows,
                         const Subspace<V>* null_space, const Subspace<V>* beyond_range);

}  // namespace resolvent::detail
