#include "backend/gpu/launch.cuh"
#include "compose/fieldsplit/detection_kernels.hpp"
#include "compose/fieldsplit/selection_kernels.hpp"
#include "compose/fieldsplit/sweep_kernels.hpp"

namespace resolvent::detail {

RV_GPU_KERNEL(Generate<LabelOfComponent>)
RV_GPU_KERNEL(Generate<HasLabel>)
RV_GPU_KERNEL(ForEach<ListLabelled>)
RV_GPU_KERNEL(Reduce<InvertUnknownList>)
RV_GPU_KERNEL(Generate<GlobalPlace>)
RV_GPU_KERNEL(Reduce<CountSigns>)
RV_GPU_KERNEL(Generate<LabelBySign>)

#define RV_INSTANTIATE(V)                       \
  RV_GPU_KERNEL(ForEachWarp<SelectEntries<V>>)  \
  RV_GPU_KERNEL(Reduce<CountRowsWithSum<V>>)    \
  RV_GPU_KERNEL(Reduce<WeighCouplings<V>>)      \
  RV_GPU_KERNEL(Generate<SignOfEntry<V>>)       \
  RV_GPU_KERNEL(Generate<CompareAcrossSkew<V>>) \
  RV_GPU_KERNEL(Reduce<MeasureCrossing<V>>)     \
  RV_GPU_KERNEL(LoadField<V>)                   \
  RV_GPU_KERNEL(StoreField<V>)                  \
  RV_GPU_KERNEL(AddScaledDiagonal<V>)           \
  RV_GPU_KERNEL(Generate<InCoupledRows<V>>)     \
  RV_GPU_KERNEL(Generate<NegatedReciprocal<V>>) \
  RV_GPU_KERNEL(Generate<TimesPowerOfModulus<V>>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
