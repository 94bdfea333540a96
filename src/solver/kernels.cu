#include "backend/gpu/launch.cuh"
#include "core/kernels.hpp"
#include "solver/automatic/survey_kernels.hpp"
#include "solver/complex_parts.hpp"
#include "solver/dense/dense_kernels.hpp"

namespace resolvent::detail {

#define RV_INSTANTIATE(V) RV_GPU_KERNEL(Reduce<SurveyRows<V>>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

RV_GPU_KERNEL(ForEach<ExpandFrontier>)

#define RV_INSTANTIATE_SINGLE(V)                     \
  RV_GPU_KERNEL(ForEach<ConvertEntries<V, Wide<V>>>) \
  RV_GPU_KERNEL(ForEach<ConvertEntries<Wide<V>, V>>)
RV_INSTANTIATE_SINGLE(float)
RV_INSTANTIATE_SINGLE(Complex<float>)

RV_GPU_KERNEL(ForEach<SplitParts<float>>)
RV_GPU_KERNEL(ForEach<SplitParts<double>>)
RV_GPU_KERNEL(ForEach<JoinParts<float>>)
RV_GPU_KERNEL(ForEach<JoinParts<double>>)

}  // namespace resolvent::detail
