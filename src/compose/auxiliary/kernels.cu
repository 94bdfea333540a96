#include "backend/gpu/launch.cuh"
#include "compose/auxiliary/ams_kernels.hpp"
#include "compose/auxiliary/cpr_kernels.hpp"
#include "compose/auxiliary/tiled_matrix_kernels.hpp"

namespace resolvent::detail {

RV_GPU_KERNEL(Generate<TilePlaces>)
RV_GPU_KERNEL(ForEachWarp<FoldRows<CopyIntoTile<LocalIndex>>>)
RV_GPU_KERNEL(Generate<Multiples<Index>>)
RV_GPU_KERNEL(Generate<Multiples<LocalIndex>>)

#define RV_INSTANTIATE(V)                               \
  RV_GPU_KERNEL(ForEachWarp<FoldRows<CopyIntoTile<V>>>) \
  RV_GPU_KERNEL(ForEachWarp<FoldRows<MeasureEdges<V>>>) \
  RV_GPU_KERNEL(ForEach<FillEdgeMap<V>>)                \
  RV_GPU_KERNEL(ForEach<AverageNorms<V>>)               \
  RV_GPU_KERNEL(ForEach<CutEdges<V>>)                   \
  RV_GPU_KERNEL(Generate<MarkBeyondCuts<V>>)            \
  RV_GPU_KERNEL(Reduce<ChooseNodalUnknowns<V>>)         \
  RV_GPU_KERNEL(RelaxEdges<V>)                          \
  RV_GPU_KERNEL(Generate<Indicator<V>>)                 \
  RV_GPU_KERNEL(ForEach<ListCellBlocks<V>>)             \
  RV_GPU_KERNEL(Reduce<AddImbalances<V>>)               \
  RV_GPU_KERNEL(ForEach<WeighEquations<V>>)             \
  RV_GPU_KERNEL(CombineInCells<V>)                      \
  RV_GPU_KERNEL(SpreadOverCells<V>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
