#pragma once

#include "sparse/product/product_vectors.hpp"
#include "sparse/product/slice.hpp"

namespace resolvent::detail {

class CpuBackend;

/// y = A x on the CPU, from the packed form if that has slices, in panels of `width` columns. Returns the
/// number of teams.
template <class V>
int multiply_on_cpu(const CpuBackend& backend, const Csr<V>& matrix, const Packed<V>& packed, int width,
                    const ProductVectors<V>& vectors);

}  // namespace resolvent::detail
