#include "backend/gpu/launch.cuh"
#include "solver/dirichlet/kernels.hpp"

namespace resolvent::detail {

#define RV_INSTANTIATE(V)                                   \
  RV_GPU_KERNEL(ForEachWarp<FoldRows<FindFixedRows<V>>>)    \
  RV_GPU_KERNEL(ForEachWarp<FoldRows<DropFixedColumns<V>>>) \
  RV_GPU_KERNEL(Generate<BalanceHeldRows<V>>)               \
  RV_GPU_KERNEL(ForEach<JoinUnknowns<V>>)                   \
  RV_GPU_KERNEL(Reduce<LiftRhs<V>>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
