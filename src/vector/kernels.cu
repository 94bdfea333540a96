#include "backend/gpu/launch.cuh"
#include "core/kernels.hpp"
#include "vector/kernels.hpp"

namespace resolvent::detail {

#define RV_INSTANTIATE(V)              \
  RV_GPU_KERNEL(Generate<Constant<V>>) \
  RV_GPU_KERNEL(Generate<Scaled<V>>)   \
  RV_GPU_KERNEL(Generate<Axpy<V>>)     \
  RV_GPU_KERNEL(Reduce<Dot<V>>)        \
  RV_GPU_KERNEL(Reduce<Norm2<V>>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
