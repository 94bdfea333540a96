#include "backend/gpu/launch.cuh"
#include "core/kernels.hpp"
#include "eigenpairs/residual_kernels.hpp"

namespace resolvent::detail {

#define RV_INSTANTIATE(V)                     \
  RV_GPU_KERNEL(Reduce<SumQuadraticForms<V>>) \
  RV_GPU_KERNEL(Reduce<FormEigenResidual<V>>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
