#include "backend/gpu/launch.cuh"
#include "vector/hermitian.hpp"

namespace resolvent::detail {

#define RV_INSTANTIATE(V)                 \
  RV_GPU_KERNEL(Generate<RandomProbe<V>>) \
  RV_GPU_KERNEL(Reduce<ProbeAsymmetry<V>>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
