#include "backend/gpu/launch.cuh"
#include "factor/direct/refinement_kernels.hpp"
#include "factor/direct/step_kernels.hpp"

namespace resolvent::detail {

RV_GPU_KERNEL(Reduce<IsFirstPivotNegative<double>>)
RV_GPU_KERNEL(Reduce<IsFirstPivotNegative<Complex<double>>>)

#define RV_INSTANTIATE(V, S)     \
  RV_GPU_KERNEL(IntoSteps<V, S>) \
  RV_GPU_KERNEL(OutOfSteps<V, S>)
RV_FOR_EACH_PRECISION(RV_INSTANTIATE)
#undef RV_INSTANTIATE

#define RV_INSTANTIATE(V)                                     \
  RV_GPU_KERNEL(MeasureRightHandSides<V>)                     \
  RV_GPU_KERNEL(ForEachWarp<FoldRows<RefinementResidual<V>>>) \
  RV_GPU_KERNEL(ForEach<AddCorrection<V>>)                    \
  RV_GPU_KERNEL(ForEach<DrawError<V>>)                        \
  RV_GPU_KERNEL(Reduce<MeasureError<V>>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
