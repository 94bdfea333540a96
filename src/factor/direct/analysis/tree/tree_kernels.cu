#include "factor/direct/analysis/launch.cuh"
#include "factor/direct/analysis/tree/borders.hpp"
#include "factor/direct/analysis/tree/column_borders.hpp"
#include "factor/direct/analysis/tree/elimination_tree.hpp"
#include "factor/direct/analysis/tree/siblings.hpp"
#include "factor/direct/analysis/tree/supernodes.hpp"

namespace resolvent::detail {

RV_ITEM_KERNEL(Fill)
RV_ITEM_KERNEL(FindTileRows)
RV_ITEM_KERNEL(FindBlockMaxima)

RV_ITEM_KERNEL(NumberSteps)
RV_FOLD_KERNEL(EarlierNeighbour)
RV_SELECTION_KERNELS(EssentialEntry)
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
RV_SUM_KERNEL(AdoptSiblings)

RV_ITEM_KERNEL(PlaceUnknowns)
RV_ITEM_KERNEL(WidenPartners)
RV_ITEM_KERNEL(MarkEndsOfRuns)
RV_ITEM_KERNEL(DescribeRuns)
RV_ITEM_KERNEL(KeyByFront)
RV_ITEM_KERNEL(RecordOrder)

RV_ITEM_KERNEL(FindOwners)
RV_SELECTION_KERNELS(CoupledFront)
RV_ITEM_KERNEL(MeasurePaths)
RV_ITEM_KERNEL(ListPaths)
RV_ITEM_KERNEL(PlaceInParents)

}  // namespace resolvent::detail
