#include "backend/gpu/launch.cuh"
#include "sparse/product/csr_product.hpp"
#include "sparse/product/packed_product.hpp"
#include "sparse/product/panel_product.hpp"
#include "sparse/product/uneven_product.hpp"

namespace resolvent::detail {

#define RV_INSTANTIATE(V)                            \
  RV_GPU_KERNEL(SumPieces<V>)                        \
  RV_GPU_KERNEL(CsrProduct<V, false>)                \
  RV_GPU_KERNEL(CsrProduct<V, true>)                 \
  RV_GPU_KERNEL(UnevenProduct<V>)                    \
  RV_GPU_KERNEL(PackedProduct<V>)                    \
  RV_GPU_KERNEL(SumPanelPieces<V>)                   \
  RV_GPU_KERNEL(PanelProduct<V, narrow_panel_width>) \
  RV_GPU_KERNEL(PanelProduct<V, max_panel_width>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
