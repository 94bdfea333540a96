#include "backend/gpu/launch.cuh"
#include "operator/column_kernels.hpp"
#include "operator/edge_mesh_kernels.hpp"
#include "operator/equilibration_kernels.hpp"
#include "operator/hints.hpp"
#include "operator/null_space_kernels.hpp"
#include "sparse/for_each_row.hpp"

namespace resolvent::detail {

RV_GPU_KERNEL(Reduce<GatherProfiles>)
RV_GPU_KERNEL(ForEach<LightenConstraints>)
RV_GPU_KERNEL(ForEach<ProfileSampledRows<float>>)
RV_GPU_KERNEL(ForEach<ProfileSampledRows<double>>)

#define RV_INSTANTIATE(V)                              \
  RV_GPU_KERNEL(CopyOrConjugate<V>)                    \
  RV_GPU_KERNEL(AddColumns<V>)                         \
  RV_GPU_KERNEL(Generate<ListedEntries<V>>)            \
  RV_GPU_KERNEL(Reduce<FindMalformedEdge<V>>)          \
  RV_GPU_KERNEL(Reduce<CleanEdgeVectors<V>>)           \
  RV_GPU_KERNEL(WeighRowsOf<V>)                        \
  RV_GPU_KERNEL(Reduce<FindLargestModulus<V>>)         \
  RV_GPU_KERNEL(Generate<RigidBodyMode<V>>)            \
  RV_GPU_KERNEL(RemoveComponent<V>)                    \
  RV_GPU_KERNEL(Reduce<DivideAndMeasure<V>>)           \
  RV_GPU_KERNEL(ForEachWarp<FoldRows<ProfileRows<V>>>) \
  RV_GPU_KERNEL(ForEachWarp<FoldRows<AddTerms<V>>>)    \
  RV_GPU_KERNEL(Generate<RandomWithin<V>>)             \
  RV_GPU_KERNEL(Reduce<KeepLargestProduct<V>>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
