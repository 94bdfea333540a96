#include "backend/gpu/launch.cuh"
#include "precondition/jacobi.hpp"
#include "precondition/pbjacobi.hpp"

namespace resolvent::detail {

RV_GPU_KERNEL(Reduce<RefuteBlockSizes>)

#define RV_INSTANTIATE(V)                      \
  RV_GPU_KERNEL(Generate<DefiniteDiagonal<V>>) \
  RV_GPU_KERNEL(Generate<OneForZero<V>>)       \
  RV_GPU_KERNEL(DivideColumns<V>)              \
  RV_GPU_KERNEL(Reduce<InvertBlocks<V>>)       \
  RV_GPU_KERNEL(MultiplyBlocks<V>)             \
  RV_GPU_KERNEL(Generate<AdjointOfBlocks<V>>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
