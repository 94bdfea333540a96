#include "backend/gpu/launch.cuh"
#include "krylov/bicgstab.hpp"
#include "krylov/cg_single_reduction.hpp"
#include "krylov/chebyshev.hpp"
#include "krylov/fcg.hpp"
#include "krylov/gmres.hpp"
#include "krylov/lsqr.hpp"
#include "krylov/minres.hpp"
#include "krylov/spectrum_kernels.hpp"

namespace resolvent::detail {

RV_GPU_KERNEL(ForEach<BeginState<gmres::State>>)
RV_GPU_KERNEL(ForEach<PublishProgress>)

#define RV_INSTANTIATE(V)                                        \
  RV_GPU_KERNEL(ForEach<BeginState<cg::State<V>>>)               \
  RV_GPU_KERNEL(Step<V, cg::UpdateResidual<V>>)                  \
  RV_GPU_KERNEL(Step<V, cg::UpdateDirection<V>>)                 \
  RV_GPU_KERNEL(Decision<V, cg::TestResidual<V, cg::State<V>>>)  \
  RV_GPU_KERNEL(Step<V, cg::UpdateAll<V>>)                       \
  RV_GPU_KERNEL(Decision<V, cg::TurnDirection<V>>)               \
  RV_GPU_KERNEL(ForEach<BeginState<fcg::State<V>>>)              \
  RV_GPU_KERNEL(Step<V, fcg::UpdateResidual<V>>)                 \
  RV_GPU_KERNEL(Step<V, fcg::UpdateDirection<V>>)                \
  RV_GPU_KERNEL(Decision<V, cg::TestResidual<V, fcg::State<V>>>) \
  RV_GPU_KERNEL(Decision<V, fcg::KeepRho<V>>)                    \
  RV_GPU_KERNEL(ForEach<BeginState<bicgstab::State<V>>>)         \
  RV_GPU_KERNEL(Step<V, bicgstab::UpdateDirection<V>>)           \
  RV_GPU_KERNEL(Step<V, bicgstab::HalfStep<V>>)                  \
  RV_GPU_KERNEL(Step<V, bicgstab::FullStep<V>>)                  \
  RV_GPU_KERNEL(ForEach<BeginState<minres::State<V>>>)           \
  RV_GPU_KERNEL(Decision<V, minres::Begin<V>>)                   \
  RV_GPU_KERNEL(Step<V, minres::Lanczos<V>>)                     \
  RV_GPU_KERNEL(Step<V, minres::UpdateSolution<V>>)              \
  RV_GPU_KERNEL(Decision<V, minres::TestResidual<V>>)            \
  RV_GPU_KERNEL(ForEach<BeginState<lsqr::State<V>>>)             \
  RV_GPU_KERNEL(Step<V, lsqr::UpdateLeft<V>>)                    \
  RV_GPU_KERNEL(Step<V, lsqr::UpdateRight<V>>)                   \
  RV_GPU_KERNEL(Step<V, lsqr::UpdateSolution<V>>)                \
  RV_GPU_KERNEL(ForEach<BeginState<chebyshev::State<V>>>)        \
  RV_GPU_KERNEL(Step<V, chebyshev::UpdateSolution<V>>)           \
  RV_GPU_KERNEL(Step<V, chebyshev::UpdateDirection<V>>)          \
  RV_GPU_KERNEL(Decision<V, chebyshev::TestResidual<V>>)         \
  RV_GPU_KERNEL(Generate<CentredRandom<V>>)                      \
  RV_GPU_KERNEL(Generate<PlusMultiple<V>>)                       \
  RV_GPU_KERNEL(gmres::Project<V>)                               \
  RV_GPU_KERNEL(gmres::FindWeights<V>)                           \
  RV_GPU_KERNEL(gmres::Orthogonalise<V>)                         \
  RV_GPU_KERNEL(gmres::Rotate<V>)                                \
  RV_GPU_KERNEL(gmres::BackSubstitute<V>)                        \
  RV_GPU_KERNEL(gmres::FormSolution<V>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
