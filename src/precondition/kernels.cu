#include "backend/gpu/launch.cuh"
#include "precondition/jacobi.hpp"
#include "precondition/pbjacobi.hpp"
#include "precondition/two_level_jacobi.hpp"
#include "precondition/vpbjacobi_kernels.hpp"

namespace resolvent::detail {

RV_GPU_KERNEL(Reduce<RefuteBlockSizes>)
RV_GPU_KERNEL(Generate<MarkNewPattern>)
RV_GPU_KERNEL(ForEach<ListFirstRows>)
RV_GPU_KERNEL(Generate<CountBlockEntries>)

#define RV_INSTANTIATE(V)                        \
  RV_GPU_KERNEL(Generate<DefiniteDiagonal<V>>)   \
  RV_GPU_KERNEL(Generate<OneForZero<V>>)         \
  RV_GPU_KERNEL(DivideColumns<V>)                \
  RV_GPU_KERNEL(Reduce<SumValuesAndModuli<V>>)   \
  RV_GPU_KERNEL(RestrictToConstant<V>)           \
  RV_GPU_KERNEL(DivideAndAddConstant<V>)         \
  RV_GPU_KERNEL(Reduce<InvertBlocks<V>>)         \
  RV_GPU_KERNEL(Reduce<InvertVariableBlocks<V>>) \
  RV_GPU_KERNEL(MultiplyVariableBlocks<V>)       \
  RV_GPU_KERNEL(MultiplyBlocks<V>)               \
  RV_GPU_KERNEL(Generate<AdjointOfBlocks<V>>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
