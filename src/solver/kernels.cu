#include "backend/gpu/launch.cuh"
#include "core/kernels.hpp"
#include "solver/kernels.hpp"

namespace resolvent::detail {

#define RV_INSTANTIATE(V)                \
  RV_GPU_KERNEL(Reduce<FormResidual<V>>) \
  RV_GPU_KERNEL(Generate<Normalised<V>>) \
  RV_GPU_KERNEL(Generate<Corrected<V>>)  \
  RV_GPU_KERNEL(Reduce<CountSigns<V>>)   \
  RV_GPU_KERNEL(Generate<Probe<V>>)      \
  RV_GPU_KERNEL(Reduce<Asymmetry<V>>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
