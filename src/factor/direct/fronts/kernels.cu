#include "backend/gpu/launch.cuh"
#include "factor/direct/fronts/assembly_kernels.hpp"
#include "factor/direct/fronts/block_kernels.hpp"
#include "factor/direct/fronts/progress_kernels.hpp"
#include "factor/direct/fronts/sweep_kernels.hpp"
#include "factor/direct/fronts/tile_product.hpp"

namespace resolvent::detail {

RV_GPU_KERNEL(ForEach<ListProgress>)
RV_GPU_KERNEL(ForEach<ListLabelOrigins>)
RV_GPU_KERNEL(Generate<FindSlotOffset>)

#define RV_INSTANTIATE(S)                        \
  RV_GPU_KERNEL(AssembleFronts<S>)               \
  RV_GPU_KERNEL(FactorSmallFronts<S>)            \
  RV_GPU_KERNEL(FactorDiagonalBlock<S>)          \
  RV_GPU_KERNEL(SolveBelowBlock<S>)              \
  RV_GPU_KERNEL(KeepAcceptedColumns<S>)          \
  RV_GPU_KERNEL(SetFailedColumnsAside<S>)        \
  RV_GPU_KERNEL(EliminateFailedColumns<S>)       \
  RV_GPU_KERNEL(UpdateFronts<S>)                 \
  RV_GPU_KERNEL(Reduce<IsFirstPivotNegative<S>>) \
  RV_GPU_KERNEL(Reduce<CountNegativePivots<S>>)  \
  RV_GPU_KERNEL(ForEachWarp<ListBorderSlots<S>>) \
  RV_GPU_KERNEL(ExpectResults<S>)                \
  RV_GPU_KERNEL(InTurn<ForwardTiles<S>>)         \
  RV_GPU_KERNEL(InTurn<BackwardTiles<S>>)
RV_FOR_EACH_WIDE(RV_INSTANTIATE)

}  // namespace resolvent::detail
