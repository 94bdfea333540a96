#include "backend/gpu/launch.cuh"
#include "core/kernels.hpp"
#include "krylov/inner_kernels.hpp"
#include "krylov/spectrum_kernels.hpp"
#include "krylov/steering.hpp"

namespace resolvent::detail {

RV_GPU_KERNEL(ForEach<PublishProgress>)
RV_GPU_KERNEL(Generate<StoreShares>)
RV_GPU_KERNEL(BeginInnerRun)

#define RV_INSTANTIATE(V)                   \
  RV_GPU_KERNEL(Generate<CentredRandom<V>>) \
  RV_GPU_KERNEL(Generate<PlusMultiple<V>>)  \
  RV_GPU_KERNEL(WeighResidual<V>)           \
  RV_GPU_KERNEL(MeasureColumns<V>)          \
  RV_GPU_KERNEL(LoadInnerRun<V>)            \
  RV_GPU_KERNEL(AddInnerRun<V>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
