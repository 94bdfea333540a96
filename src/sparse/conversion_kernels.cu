#include "backend/gpu/launch.cuh"
#include "core/kernels.hpp"
#include "sparse/conversion_kernels.hpp"

namespace resolvent::detail {

RV_GPU_KERNEL(Generate<StartOfRow>)

#define RV_INSTANTIATE(V)                  \
  RV_GPU_KERNEL(ForEach<AddRowToDense<V>>) \
  RV_GPU_KERNEL(ForEach<CountNonzeros<V>>) \
  RV_GPU_KERNEL(ForEach<CopyNonzeros<V>>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
