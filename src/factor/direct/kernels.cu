#include "backend/gpu/launch.cuh"
#include "factor/direct/step_kernels.hpp"

namespace resolvent::detail {

#define RV_INSTANTIATE(V)     \
  RV_GPU_KERNEL(IntoSteps<V>) \
  RV_GPU_KERNEL(OutOfSteps<V>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
