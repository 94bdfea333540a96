#pragma once

// As RV_GPU_KERNEL, for each launcher of this folder. A kernel is named without its namespace.

#include "backend/gpu/launch.cuh"
#include "factor/direct/analysis/entries.hpp"

#define RV_ITEM_KERNEL(Kernel) RV_GPU_KERNEL(analysis::EachItem<analysis::Kernel>)
#define RV_SUM_KERNEL(Kernel) RV_GPU_KERNEL(analysis::SumOfItems<analysis::Kernel>)
#define RV_ENTRY_KERNEL(Kernel) RV_ITEM_KERNEL(AtEntry<analysis::Kernel>)
#define RV_ENTRY_SUM_KERNEL(Kernel) RV_SUM_KERNEL(AtEntry<analysis::Kernel>)
#define RV_FOLD_KERNEL(Term) RV_GPU_KERNEL(analysis::EachWarp<analysis::FoldTile<analysis::Term>>)
#define RV_SELECTION_KERNELS(Rule)                                          \
  RV_GPU_KERNEL(analysis::EachWarp<analysis::MarkSelected<analysis::Rule>>) \
  RV_ITEM_KERNEL(ListSelected<analysis::Rule>)
