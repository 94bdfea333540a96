#include "backend/gpu/launch.cuh"
#include "core/kernels.hpp"
#include "factor/incomplete/red_black_kernels.hpp"

namespace resolvent::detail {

RV_GPU_KERNEL(ForEach<NumberByColour>)
RV_GPU_KERNEL(Generate<ColourRows>)
RV_GPU_KERNEL(ForEach<ListColourColumns>)

#define RV_INSTANTIATE(V)                      \
  RV_GPU_KERNEL(ForEach<FactorColour<V>>)      \
  RV_GPU_KERNEL(Generate<SolveReds<V>>)        \
  RV_GPU_KERNEL(Reduce<SubtractFromBlacks<V>>) \
  RV_GPU_KERNEL(Generate<JoinColours<V>>)      \
  RV_GPU_KERNEL(ForEach<SpreadValues<V>>)      \
  RV_GPU_KERNEL(ForEach<ShiftDiagonal<V>>)     \
  RV_GPU_KERNEL(ForEach<Relax<V>>)             \
  RV_GPU_KERNEL(Generate<TakeDiagonal<V>>)     \
  RV_GPU_KERNEL(Generate<AllPending<V>>)       \
  RV_GPU_KERNEL(Generate<ValueOfOrigin<V>>)    \
  RV_GPU_KERNEL(InTurn<EliminateRows<V>>)      \
  RV_GPU_KERNEL(Reduce<SurveyPivots<V>>)       \
  RV_GPU_KERNEL(Reduce<FindNotFinite<V>>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
