#include "backend/gpu/launch.cuh"
#include "factor/triangular/sweep_kernels.hpp"

namespace resolvent::detail {

#define RV_INSTANTIATE_PACKED(V, Stored)                \
  RV_GPU_KERNEL(ForEachWarp<FillPackedRows<V, Stored>>) \
  RV_GPU_KERNEL(SweepLevel<V, PackedRows<V, Stored>>)   \
  RV_GPU_KERNEL(InTurn<SweepInTurn<V, PackedRows<V, Stored>>>)

#define RV_INSTANTIATE(V)                           \
  RV_INSTANTIATE_PACKED(V, V)                       \
  RV_GPU_KERNEL(ForEach<FillCsrRows<V>>)            \
  RV_GPU_KERNEL(SweepLevel<V, CsrRows<V>>)          \
  RV_GPU_KERNEL(InTurn<SweepInTurn<V, CsrRows<V>>>) \
  RV_GPU_KERNEL(PrepareSweep<V>)                    \
  RV_GPU_KERNEL(Generate<ReciprocalOf<V>>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)
RV_INSTANTIATE_PACKED(double, float)
RV_INSTANTIATE_PACKED(Complex<double>, Complex<float>)

}  // namespace resolvent::detail
