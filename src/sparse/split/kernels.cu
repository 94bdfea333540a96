#include "backend/gpu/launch.cuh"
#include "sparse/split/split_kernels.hpp"

namespace resolvent::detail {

RV_GPU_KERNEL(Generate<AddOffsets>)
RV_GPU_KERNEL(ForEach<PlaceEntries<LocalIndex>>)
RV_GPU_KERNEL(Generate<PickEntries<Index, Index>>)
RV_GPU_KERNEL(Generate<PickEntries<LocalIndex, Index>>)
RV_GPU_KERNEL(Generate<PickEntries<LocalIndex, LocalIndex>>)

#define RV_INSTANTIATE(V)          \
  RV_GPU_KERNEL(AddOffRankSums<V>) \
  RV_GPU_KERNEL(ForEach<PlaceEntries<V>>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
