#include "backend/gpu/launch.cuh"
#include "core/kernels.hpp"
#include "factor/numeric_kernels.hpp"

namespace resolvent::detail {

#define RV_INSTANTIATE(V)                    \
  RV_GPU_KERNEL(ForEach<SpreadValues<V>>)    \
  RV_GPU_KERNEL(ForEach<ShiftDiagonal<V>>)   \
  RV_GPU_KERNEL(ForEach<Relax<V>>)           \
  RV_GPU_KERNEL(Generate<TakeDiagonal<V>>)   \
  RV_GPU_KERNEL(Generate<AllPending<V>>)     \
  RV_GPU_KERNEL(Generate<ValueOfOrigin<V>>)  \
  RV_GPU_KERNEL(InTurn<EliminateRows<V>>)    \
  RV_GPU_KERNEL(Reduce<SurveyPivots<V>>)     \
  RV_GPU_KERNEL(Reduce<FindNotHermitian<V>>) \
  RV_GPU_KERNEL(Reduce<FindNotFinite<V>>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
