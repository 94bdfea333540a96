#include "backend/gpu/launch.cuh"
#include "core/kernels.hpp"
#include "solver/kernels.hpp"

namespace resolvent::detail {

#define RV_INSTANTIATE(V)                \
  RV_GPU_KERNEL(Reduce<FormResidual<V>>) \
  RV_GPU_KERNEL(Generate<Normalised<V>>) \
  RV_GPU_KERNEL(Generate<Corrected<V>>)  \
  RV_GPU_KERNEL(Reduce<CountSigns<V>>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

#define RV_INSTANTIATE_SINGLE(V)                     \
  RV_GPU_KERNEL(ForEachWarp<WideResidual<V>>)        \
  RV_GPU_KERNEL(ForEach<ConvertEntries<V, Wide<V>>>) \
  RV_GPU_KERNEL(ForEach<ConvertEntries<Wide<V>, V>>)
RV_INSTANTIATE_SINGLE(float)
RV_INSTANTIATE_SINGLE(Complex<float>)

}  // namespace resolvent::detail
