#include "backend/gpu/launch.cuh"
#include "factor/direct/device_numeric/assembly_kernels.hpp"
#include "factor/direct/device_numeric/failed_column_kernels.hpp"
#include "factor/direct/device_numeric/progress_kernels.hpp"
#include "factor/direct/device_numeric/sweep_kernels.hpp"
#include "factor/direct/device_numeric/update_kernel.hpp"

namespace resolvent::detail {

RV_GPU_KERNEL(ForEach<ListProgress>)
RV_GPU_KERNEL(ForEach<ListLabelOrigins>)
RV_GPU_KERNEL(Generate<FindSlotOffset>)

#define RV_INSTANTIATE(S)                        \
  RV_GPU_KERNEL(ForEachWarp<AssembleFronts<S>>)  \
  RV_GPU_KERNEL(FactorSmallFronts<S>)            \
  RV_GPU_KERNEL(FactorDiagonalBlock<S>)          \
  RV_GPU_KERNEL(SolveBelowBlock<S>)              \
  RV_GPU_KERNEL(KeepAcceptedColumns<S>)          \
  RV_GPU_KERNEL(SetFailedColumnsAside<S>)        \
  RV_GPU_KERNEL(PairFailedColumns<S>)            \
  RV_GPU_KERNEL(EliminateFailedColumns<S>)       \
  RV_GPU_KERNEL(UpdateFronts<S>)                 \
  RV_GPU_KERNEL(Reduce<CountNegativePivots<S>>)  \
  RV_GPU_KERNEL(ForEachWarp<ListBorderSlots<S>>) \
  RV_GPU_KERNEL(ExpectResults<S>)                \
  RV_GPU_KERNEL(InTurn<ForwardTiles<S>>)         \
  RV_GPU_KERNEL(InTurn<BackwardTiles<S>>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
