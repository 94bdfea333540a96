#include "backend/gpu/launch.cuh"
#include "core/kernels.hpp"
#include "vector/kernels.hpp"
#include "vector/measure_kernels.hpp"
#include "vector/operations/device_scalar_kernels.hpp"
#include "vector/operations/function_kernels.hpp"
#include "vector/random.hpp"
#include "vector/update_kernels.hpp"

namespace resolvent::detail {

#define RV_INSTANTIATE(V)                                 \
  RV_GPU_KERNEL(Generate<Constant<V>>)                    \
  RV_GPU_KERNEL(Generate<Uniform<V>>)                     \
  RV_GPU_KERNEL(Generate<UniformBetween<V>>)              \
  RV_GPU_KERNEL(Generate<Scaled<V>>)                      \
  RV_GPU_KERNEL(Generate<Normalised<V>>)                  \
  RV_GPU_KERNEL(Generate<Axpy<V>>)                        \
  RV_GPU_KERNEL(Generate<updates::Combination<V, 2>>)     \
  RV_GPU_KERNEL(Generate<updates::Combination<V, 3>>)     \
  RV_GPU_KERNEL(Generate<updates::Combination<V, 5>>)     \
  RV_GPU_KERNEL(Generate<updates::Combination<V, 9>>)     \
  RV_GPU_KERNEL(ForEach<updates::WideCombination<V, 17>>) \
  RV_GPU_KERNEL(Generate<updates::Shifted<V>>)            \
  RV_GPU_KERNEL(Generate<updates::Product<V>>)            \
  RV_GPU_KERNEL(Generate<updates::Gathered<V>>)           \
  RV_GPU_KERNEL(ForEach<updates::Swap<V>>)                \
  RV_GPU_KERNEL(ForEach<updates::Divide<V>>)              \
  RV_GPU_KERNEL(ForEach<updates::Invert<V>>)              \
  RV_GPU_KERNEL(ForEach<updates::TakeModulus<V>>)         \
  RV_GPU_KERNEL(ForEach<updates::Scatter<V, false>>)      \
  RV_GPU_KERNEL(ForEach<updates::Scatter<V, true>>)       \
  RV_GPU_KERNEL(ForEach<functions::Apply<V>>)             \
  RV_GPU_KERNEL(Generate<functions::Extreme<V>>)          \
  RV_GPU_KERNEL(device_scalars::StoreTotals<V>)           \
  RV_GPU_KERNEL(device_scalars::StoreGreatest<V>)         \
  RV_GPU_KERNEL(device_scalars::Axpby<V>)                 \
  RV_GPU_KERNEL(ForEach<device_scalars::MultiAxpy<V>>)    \
  RV_GPU_KERNEL(Reduce<Dot<V>>)                           \
  RV_GPU_KERNEL(Reduce<Norm2<V>>)                         \
  RV_GPU_KERNEL(Reduce<measures::Total<V>>)               \
  RV_GPU_KERNEL(Reduce<measures::Maximum<V>>)             \
  RV_GPU_KERNEL(Reduce<measures::Norm1<V>>)               \
  RV_GPU_KERNEL(Reduce<measures::NormInfinity<V>>)        \
  RV_GPU_KERNEL(Reduce<measures::Norms1And2<V>>)          \
  RV_GPU_KERNEL(Reduce<measures::DotAndSquares<V>>)       \
  RV_GPU_KERNEL(Reduce<measures::MultiDot<V, 4>>)         \
  RV_GPU_KERNEL(Reduce<measures::MultiDot<V, 8>>)         \
  RV_GPU_KERNEL(Reduce<measures::MultiDot<V, 16>>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

#define RV_INSTANTIATE_COMPLEX(V)                 \
  RV_GPU_KERNEL(Generate<updates::Conjugated<V>>) \
  RV_GPU_KERNEL(Reduce<measures::DotUnconjugated<V>>)
RV_INSTANTIATE_COMPLEX(Complex<float>)
RV_INSTANTIATE_COMPLEX(Complex<double>)

}  // namespace resolvent::detail
