#include "backend/gpu/launch.cuh"
#include "core/kernels.hpp"
#include "dense/entry_kernels.hpp"
#include "dense/factorisation/factor_kernels.hpp"

namespace resolvent::detail {

#define RV_INSTANTIATE(V)                                      \
  RV_GPU_KERNEL(ForEachWarp<GenerateEntries<CheckedEntry<V>>>) \
  RV_GPU_KERNEL(Reduce<FirstNotFinite<V>>)                     \
  RV_GPU_KERNEL(ForEachWarp<SumLinePieces<LuNoise<V>>>)        \
  RV_GPU_KERNEL(ForEachWarp<SumLinePieces<LdltNoise<V>>>)      \
  RV_GPU_KERNEL(Reduce<FindBadPivots<LuPivots<V>>>)            \
  RV_GPU_KERNEL(Reduce<FindBadPivots<CholeskyPivots<V>>>)      \
  RV_GPU_KERNEL(Reduce<FindBadPivots<QrPivots<V>>>)            \
  RV_GPU_KERNEL(Reduce<FindBadPivots<LdltPivots<V>>>)          \
  RV_GPU_KERNEL(ForEach<UntangleColumn<V>>)                    \
  RV_GPU_KERNEL(ForEach<DivideByBlock<V>>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
