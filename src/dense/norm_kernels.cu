#include "backend/gpu/launch.cuh"
#include "core/kernels.hpp"
#include "dense/norm_kernels.hpp"

namespace resolvent::detail {

#define RV_INSTANTIATE(V)                                      \
  RV_GPU_KERNEL(ForEachWarp<SumLinePieces<SquareInColumn<V>>>) \
  RV_GPU_KERNEL(ForEachWarp<SumLinePieces<ModulusInLine<V>>>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

RV_GPU_KERNEL(Reduce<LargestLineSum>)
RV_GPU_KERNEL(Reduce<TotalOfSquares>)
RV_GPU_KERNEL(Generate<RootOfLineSum<float>>)
RV_GPU_KERNEL(Generate<RootOfLineSum<double>>)

}  // namespace resolvent::detail
