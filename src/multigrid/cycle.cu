#include "backend/gpu/launch.cuh"
#include "multigrid/coarsest_kernels.hpp"
#include "multigrid/product/level_blocks_kernels.hpp"
#include "multigrid/product/level_kernels.hpp"
#include "multigrid/scaling_kernels.hpp"

namespace resolvent::detail {

#define RV_GPU_BLOCK_KERNELS(V, size)                         \
  RV_GPU_KERNEL(ForEachWarp<FoldRows<CopyToPlanes<V, size>>>) \
  RV_GPU_KERNEL(BlockUpdate<V, size, 1>)                      \
  RV_GPU_KERNEL(BlockUpdate<V, size, block_panel_width>)

#define RV_INSTANTIATE(V)        \
  RV_GPU_BLOCK_KERNELS(V, 2)     \
  RV_GPU_BLOCK_KERNELS(V, 3)     \
  RV_GPU_KERNEL(PackedUpdate<V>) \
  RV_GPU_KERNEL(CsrUpdate<V>)    \
  RV_GPU_KERNEL(FinishUpdate<V>) \
  RV_GPU_KERNEL(MultiplyByInverse<V>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

#define RV_INSTANTIATE_PAIR(V, L) \
  RV_GPU_KERNEL(EnterCycle<V, L>) \
  RV_GPU_KERNEL(LeaveCycle<V, L>)
RV_FOR_EACH_PRECISION_PAIR(RV_INSTANTIATE_PAIR)

}  // namespace resolvent::detail
