#include "backend/gpu/launch.cuh"
#include "core/kernels.hpp"
#include "factor/triangular/sweep_layout.hpp"

namespace resolvent::detail {

RV_GPU_KERNEL(Reduce<FindIrregularRow>)
RV_GPU_KERNEL(ForEach<ListKeysWithDiagonal>)
RV_GPU_KERNEL(ForEach<MergeKeys>)

RV_GPU_KERNEL(Generate<OwnIndex>)
RV_GPU_KERNEL(ForEach<InvertOrder>)
RV_GPU_KERNEL(Generate<LinkToParent>)
RV_GPU_KERNEL(ForEach<JumpToRoot>)
RV_GPU_KERNEL(Reduce<ColourByParity>)
RV_GPU_KERNEL(InTurn<LabelRows<GreedyColour>>)
RV_GPU_KERNEL(InTurn<LabelRows<NaturalLevel>>)
RV_GPU_KERNEL(Generate<ColourFromLabel>)

RV_GPU_KERNEL(Generate<CountTriangle>)
RV_GPU_KERNEL(Reduce<ListTriangle>)
RV_GPU_KERNEL(ForEach<ListStepKeys>)
RV_GPU_KERNEL(Generate<ValueOfOrigin<LocalIndex>>)

RV_GPU_KERNEL(InTurn<LabelRows<Level>>)
RV_GPU_KERNEL(Reduce<MeasureLevels>)
RV_GPU_KERNEL(ForEach<AssignGroups>)
RV_GPU_KERNEL(Generate<NarrowRows>)
RV_GPU_KERNEL(ForEach<FindGroups>)
RV_GPU_KERNEL(Generate<FormGangs>)

RV_GPU_KERNEL(ForEachWarp<SizeGangs>)
RV_GPU_KERNEL(ForEachWarp<WriteOffsets>)

}  // namespace resolvent::detail
