#include "backend/gpu/launch.cuh"
#include "sparse/csr_product.hpp"
#include "sparse/packed_product.hpp"

namespace resolvent::detail {

#define RV_INSTANTIATE(V)      \
  RV_GPU_KERNEL(SumPieces<V>)  \
  RV_GPU_KERNEL(CsrProduct<V>) \
  RV_GPU_KERNEL(PackedProduct<V>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
