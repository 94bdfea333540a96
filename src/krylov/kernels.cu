#include "backend/gpu/launch.cuh"
#include "core/kernels.hpp"
#include "krylov/progress.hpp"
#include "krylov/spectrum_kernels.hpp"
#include "krylov/steering.hpp"

namespace resolvent::detail {

RV_GPU_KERNEL(ForEach<PublishProgress>)
RV_GPU_KERNEL(Generate<StoreShares>)

#define RV_INSTANTIATE(V)                   \
  RV_GPU_KERNEL(Generate<CentredRandom<V>>) \
  RV_GPU_KERNEL(Generate<PlusMultiple<V>>) RV_GPU_KERNEL(WeighResidual<V>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
