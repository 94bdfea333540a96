#include "backend/gpu/launch.cuh"
#include "solver/check/error_kernels.hpp"
#include "solver/check/symptom_kernels.hpp"
#include "sparse/for_each_row.hpp"

namespace resolvent::detail {

RV_GPU_KERNEL(ForEach<BeginSets>)
RV_GPU_KERNEL(Generate<LabelFields>)
RV_GPU_KERNEL(Generate<ListFieldMaxima>)

RV_GPU_KERNEL(Generate<ListSets>)
RV_GPU_KERNEL(Reduce<FindGrowth>)
RV_GPU_KERNEL(Reduce<TakeGhostMaxima>)

#define RV_INSTANTIATE(V)                                \
  RV_GPU_KERNEL(Reduce<FormResidual<V>>)                 \
  RV_GPU_KERNEL(ForEachWarp<WideResidual<V>>)            \
  RV_GPU_KERNEL(Generate<Corrected<V>>)                  \
  RV_GPU_KERNEL(Generate<RootOfDiagonal<V>>)             \
  RV_GPU_KERNEL(ForEachWarp<FoldRows<JoinFields<V>>>)    \
  RV_GPU_KERNEL(Reduce<FindFieldMaxima<V>>)              \
  RV_GPU_KERNEL(ForEachWarp<FoldRows<ScaleIsolated<V>>>) \
  RV_GPU_KERNEL(Reduce<FindFieldRatio<V>>)               \
  RV_GPU_KERNEL(ForEach<LabelGhostCouplings<V>>)         \
  RV_GPU_KERNEL(Generate<Envelope<V>>)                   \
  RV_GPU_KERNEL(Reduce<FindBackwardError<V>>)            \
  RV_GPU_KERNEL(Generate<DropResolvedRows<V>>)           \
  RV_GPU_KERNEL(Generate<PerturbByRounding<V>>)          \
  RV_GPU_KERNEL(Generate<EquilibratedNoise<V>>)          \
  RV_GPU_KERNEL(Generate<KnownSolution<V>>)              \
  RV_GPU_KERNEL(Reduce<MeasureAgainstFelt<V>>)           \
  RV_GPU_KERNEL(Reduce<FindLocalErrors<V>>)              \
  RV_GPU_KERNEL(Reduce<MeasureCorrection<V>>)            \
  RV_GPU_KERNEL(Reduce<MeasureAlongNullVector<V>>)       \
  RV_GPU_KERNEL(Reduce<MeasureOverlap<V>>)               \
  RV_GPU_KERNEL(Reduce<ExamineRows<V>>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
