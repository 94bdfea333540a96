#include "backend/gpu/launch.cuh"
#include "core/kernels.hpp"
#include "sparse/split/diagonal_kernels.hpp"

namespace resolvent::detail {

RV_GPU_KERNEL(Reduce<FindRowWithoutDiagonal>)

#define RV_INSTANTIATE(V)                     \
  RV_GPU_KERNEL(ForEach<AddBlockDiagonal<V>>) \
  RV_GPU_KERNEL(ForEach<UpdateBlockDiagonal<V>>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
