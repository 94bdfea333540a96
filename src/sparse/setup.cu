#include "backend/gpu/launch.cuh"
#include "sparse/diagonal.hpp"
#include "sparse/product/pack_kernels.hpp"
#include "sparse/product/row_plan.hpp"
#include "sparse/product/symmetric_slice_kernels.hpp"

namespace resolvent::detail {

RV_GPU_KERNEL(Reduce<MeasureSlices>)
RV_GPU_KERNEL(ForEach<ListPieces>)
RV_GPU_KERNEL(Reduce<FindLongestShortRow>)
RV_GPU_KERNEL(ForEachWarp<ChooseSlices>)
RV_GPU_KERNEL(Reduce<SizeSlices>)
RV_GPU_KERNEL(ForEachWarp<WriteWords>)
RV_GPU_KERNEL(ForEach<ListDiagonals>)
RV_GPU_KERNEL(Reduce<SumImbalances>)

#define RV_INSTANTIATE(V)                            \
  RV_GPU_KERNEL(ForEachWarp<CopyValues<V>>)          \
  RV_GPU_KERNEL(ForEachWarp<FindSymmetricSlices<V>>) \
  RV_GPU_KERNEL(ForEachWarp<FoldRows<FindDiagonal<V>>>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
