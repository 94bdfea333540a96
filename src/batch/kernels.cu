#include "backend/gpu/launch.cuh"
#include "backend/gpu/sized_teams.cuh"
#include "batch/copy_kernels.hpp"
#include "batch/krylov.hpp"
#include "batch/refined_lu.hpp"
#include "batch/register_lu.hpp"
#include "batch/sparse_lu.hpp"
#include "core/kernels.hpp"

namespace resolvent::detail {

Index gpu::most_shared_bytes(Backend& backend) { return shared_bytes_limit(as_gpu(backend).ordinal()); }

#define RV_INSTANTIATE_SHAPE(V, Rows, Lanes, Parts) \
  RV_GPU_SIZED_KERNEL(batch::RegisterLu<V, Rows, Lanes, Parts>)
RV_FOR_EACH_SHAPE(RV_INSTANTIATE_SHAPE)

#define RV_INSTANTIATE(V)                      \
  RV_GPU_SIZED_KERNEL(batch::RefinedLu<V>)     \
  RV_GPU_SIZED_KERNEL(batch::SparseLu<V>)      \
  RV_GPU_SIZED_KERNEL(batch::Krylov<V>)        \
  RV_GPU_KERNEL(ForEach<batch::SumRepeats<V>>) \
  RV_GPU_KERNEL(ForEach<batch::ExpandRows<V>>) \
  RV_GPU_KERNEL(ForEach<batch::CopyStrided<V>>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
