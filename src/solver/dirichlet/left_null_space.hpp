#pragma once

// Let v be a null vector of Aᴴ but for the rows that a Dirichlet condition holds, by a penalty or by being
// cleared. Then A's range is orthogonal not to v, but to w = v − D⁻ᴴ Aᴴ v, where D⁻ᴴ acts only on those rows.

#include "operator/matrix_source.hpp"
#include "operator/null_space.hpp"

namespace resolvent::detail {

/// The span of w for each v. The matrix must be square and have entries. Collective, and blocks.
template <class T>
std::unique_ptr<Subspace<Native<T>>> left_null_space(MatrixSource<T>& matrix, bool is_hermitian,
                                                     const Subspace<Native<T>>& of_free_rows);

}  // namespace resolvent::detail
