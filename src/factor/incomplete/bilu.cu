#include "backend/gpu/launch.cuh"
#include "core/kernels.hpp"
#include "factor/elimination.hpp"
#include "factor/incomplete/bilu_kernels.hpp"

namespace resolvent::detail {

RV_GPU_KERNEL(Generate<UnknownOfBlock>)
RV_GPU_KERNEL(Generate<OffsetOfBlockRow>)
RV_GPU_KERNEL(Generate<BlockOfUnknown>)
RV_GPU_KERNEL(Generate<DenseBlockPattern>)
RV_GPU_KERNEL(ForEach<ListBlockColumns>)

#define RV_INSTANTIATE(V) RV_GPU_KERNEL(ForEach<ScaleBlockRows<V>>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
