#include "backend/gpu/launch.cuh"
#include "distributed/halo_kernels.hpp"
#include "distributed/scatter_kernel.hpp"

namespace resolvent::detail {

#define RV_INSTANTIATE(V)                \
  RV_GPU_KERNEL(Generate<PackItems<V>>)  \
  RV_GPU_KERNEL(ForEach<UnpackItems<V>>) \
  RV_GPU_KERNEL(ForEach<AddItems<V>>)    \
  RV_GPU_KERNEL(ForEach<CombineSources<V>>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
