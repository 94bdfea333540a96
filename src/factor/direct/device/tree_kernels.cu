#include "backend/gpu/launch.cuh"
#include "factor/direct/device/borders.hpp"
#include "factor/direct/device/column_borders.hpp"
#include "factor/direct/device/elimination_tree.hpp"
#include "factor/direct/device/siblings.hpp"
#include "factor/direct/device/supernodes.hpp"

namespace resolvent::detail {

#define RV_ITEM_KERNEL(Kernel) RV_GPU_KERNEL(analysis::EachItem<analysis::Kernel>)
#define RV_SELECTION(Rule)                                                  \
  RV_GPU_KERNEL(analysis::EachWarp<analysis::MarkSelected<analysis::Rule>>) \
  RV_ITEM_KERNEL(ListSelected<analysis::Rule>)

RV_ITEM_KERNEL(Fill)
RV_ITEM_KERNEL(FindTileRows)
RV_ITEM_KERNEL(FindBlockMaxima)

RV_ITEM_KERNEL(NumberSteps)
RV_GPU_KERNEL(analysis::EachWarp<analysis::FoldTile<analysis::EarlierNeighbour>>)
RV_SELECTION(EssentialEntry)
RV_ITEM_KERNEL(BeginTree)
RV_ITEM_KERNEL(JoinLowerHalves)
RV_ITEM_KERNEL(FindExits)
RV_ITEM_KERNEL(TakeExits)

RV_ITEM_KERNEL(KeyByParent)
RV_ITEM_KERNEL(TourAsLeaf)
RV_ITEM_KERNEL(TourFamilies)
RV_ITEM_KERNEL(JoinStretches)
RV_ITEM_KERNEL(NumberByTour)

RV_ITEM_KERNEL(RenumberEntries)
RV_ITEM_KERNEL(MarkPaths)
RV_ITEM_KERNEL(SumSubtrees)
RV_ITEM_KERNEL(ListSiblingBorders)
RV_GPU_KERNEL(analysis::SumOfItems<analysis::AdoptSiblings>)

RV_ITEM_KERNEL(PlaceUnknowns)
RV_ITEM_KERNEL(WidenPartners)
RV_ITEM_KERNEL(MarkEndsOfRuns)
RV_ITEM_KERNEL(DescribeRuns)
RV_ITEM_KERNEL(KeyByFront)
RV_ITEM_KERNEL(RecordOrder)

RV_ITEM_KERNEL(FindOwners)
RV_SELECTION(CoupledFront)
RV_ITEM_KERNEL(MeasurePaths)
RV_ITEM_KERNEL(ListPaths)
RV_ITEM_KERNEL(PlaceInParents)

#undef RV_ITEM_KERNEL
#undef RV_SELECTION

}  // namespace resolvent::detail
