#include "backend/gpu/launch.cuh"
#include "precondition/jacobi.hpp"

namespace resolvent::detail {

#define RV_INSTANTIATE(V)                \
  RV_GPU_KERNEL(Generate<OneForZero<V>>) \
  RV_GPU_KERNEL(DivideColumns<V>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
