#include "backend/gpu/launch.cuh"
#include "sparse/assembly_kernels.hpp"
#include "sparse/diagonal.hpp"
#include "sparse/pack_kernels.hpp"
#include "sparse/pattern_kernels.hpp"
#include "sparse/row_plan.hpp"

namespace resolvent::detail {

RV_GPU_KERNEL(Reduce<CopyOffsets>)
RV_GPU_KERNEL(Reduce<CheckIndices>)
RV_GPU_KERNEL(ForEach<MakeKeys>)
RV_GPU_KERNEL(Generate<MarkFirsts>)
RV_GPU_KERNEL(Generate<FindRowOffsets>)
RV_GPU_KERNEL(ForEach<KeyByColumn>)
RV_GPU_KERNEL(Generate<FindRowStart>)
RV_GPU_KERNEL(Generate<FindRowOfOrigin>)
RV_GPU_KERNEL(Reduce<MeasureSlices>)
RV_GPU_KERNEL(ForEach<ListPieces>)
RV_GPU_KERNEL(ForEachWarp<ChooseSlices>)
RV_GPU_KERNEL(Reduce<SizeSlices>)
RV_GPU_KERNEL(ForEachWarp<WriteWords>)

#define RV_INSTANTIATE(V)                   \
  RV_GPU_KERNEL(ForEach<MergeTriplets<V>>)  \
  RV_GPU_KERNEL(ForEachWarp<CopyValues<V>>) \
  RV_GPU_KERNEL(ForEachWarp<FindDiagonal<V>>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
