#pragma once

#include <fmt/core.h>

#include "core/launch.hpp"
#include "operator/column_kernels.hpp"
#include "operator/equilibration.hpp"
#include "operator/null_space.hpp"

namespace resolvent::detail {

/// How nearly a row must annihilate a null vector, as a share of the row's norm.
template <class V>
inline constexpr double null_vector_tolerance = std::max(1e-6, 64 * epsilon<V>);

/// Throws InputError unless each equilibrated row annihilates each vector. Collective, and blocks.
template <class V>
void require_null_vectors(const CheckedMatrix<V>& matrix, RowWeights weights, const Subspace<V>& space) {
  constexpr double allowance_for_sampled_norms = 30;
  Backend& backend = matrix.product.backend();
  const auto largest = [&](const V* vector, Index size) {
    return matrix.product.ranks().total(reduce(backend, size, FindLargestModulus<V>{vector})).value;
  };
  const Buffer<V> y(backend, matrix.product.rows());
  for (int k = 0; k < space.dimension(); ++k) {
    matrix.product.apply({space.vector(k)}, {y.data()}, {});
    weigh_rows<V>(backend, {y.size(), weights, false, 1, {y.data()}, {y.data()}, {}});
    const double share = largest(y.data(), y.size()) / largest(space.vector(k), matrix.unknowns);
    const double allowed =
        null_vector_tolerance<V> * (matrix.blocks != nullptr ? 1 : allowance_for_sampled_norms);
    if (share <= allowed || !std::isfinite(share)) continue;  // The solve names an entry that is not finite.
    throw InputError(fmt::format(
        "null vector {}, counted from 0, is none: its product with a row of the matrix is {:.1e} times "
        "that row's norm, for a largest entry of 1",
        k, share));
  }
}

}  // namespace resolvent::detail
