#include "backend/gpu/launch.cuh"
#include "factor/direct/substitution_kernels.hpp"

namespace resolvent::detail {

#define RV_INSTANTIATE_SWEEPS(S)          \
  RV_GPU_KERNEL(InTurn<ForwardTiles<S>>)  \
  RV_GPU_KERNEL(InTurn<BackwardTiles<S>>) \
  RV_GPU_KERNEL(ExpectResults<S>)
RV_FOR_EACH_WIDE(RV_INSTANTIATE_SWEEPS)

#define RV_INSTANTIATE(V)     \
  RV_GPU_KERNEL(IntoSteps<V>) \
  RV_GPU_KERNEL(OutOfSteps<V>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
