#include "backend/gpu/launch.cuh"
#include "core/kernels.hpp"
#include "sparse/product/sampled_product_kernel.hpp"

namespace resolvent::detail {

#define RV_INSTANTIATE(V) RV_GPU_KERNEL(ForEach<SampleProduct<V>>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
