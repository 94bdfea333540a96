#include "backend/gpu/launch.cuh"
#include "core/kernels.hpp"
#include "dense/factorisation/symmetry_kernel.hpp"

namespace resolvent::detail {

RV_GPU_KERNEL(Reduce<CompareTriangles<Complex<float>>>)
RV_GPU_KERNEL(Reduce<CompareTriangles<Complex<double>>>)

}  // namespace resolvent::detail
