#include "backend/gpu/launch.cuh"
#include "multigrid/coarsest_kernels.hpp"
#include "multigrid/level_kernels.hpp"
#include "multigrid/scaling_kernels.hpp"

namespace resolvent::detail {

#define RV_INSTANTIATE(V)        \
  RV_GPU_KERNEL(PackedUpdate<V>) \
  RV_GPU_KERNEL(CsrUpdate<V>)    \
  RV_GPU_KERNEL(FinishUpdate<V>) \
  RV_GPU_KERNEL(MultiplyByInverse<V>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

#define RV_INSTANTIATE_PAIR(V, L) \
  RV_GPU_KERNEL(EnterCycle<V, L>) \
  RV_GPU_KERNEL(LeaveCycle<V, L>)
RV_FOR_EACH_PRECISION_PAIR(RV_INSTANTIATE_PAIR)

}  // namespace resolvent::detail
