#include "backend/gpu/launch.cuh"
#include "core/kernels.hpp"
#include "dense/entry_kernels.hpp"

namespace resolvent::detail {

#define RV_INSTANTIATE(V)                                               \
  RV_GPU_KERNEL(ForEachWarp<GenerateEntries<ConstantEntry<V>>>)         \
  RV_GPU_KERNEL(ForEachWarp<GenerateEntries<RandomEntry<V>>>)           \
  RV_GPU_KERNEL(ForEachWarp<GenerateEntries<ScaledEntry<V>>>)           \
  RV_GPU_KERNEL(ForEachWarp<GenerateEntries<ShiftedEntry<V>>>)          \
  RV_GPU_KERNEL(ForEachWarp<GenerateEntries<AxpyEntry<V>>>)             \
  RV_GPU_KERNEL(ForEachWarp<GenerateEntries<DiagonallyScaledEntry<V>>>) \
  RV_GPU_KERNEL(ForEachWarp<GenerateEntries<GatheredEntry<V>>>)         \
  RV_GPU_KERNEL(ForEachWarp<TransposeTile<V>>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
