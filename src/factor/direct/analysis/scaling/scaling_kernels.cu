#include "factor/direct/analysis/launch.cuh"
#include "factor/direct/analysis/scaling/matched_rows.hpp"
#include "factor/direct/analysis/scaling/pairing.hpp"
#include "factor/direct/analysis/scaling/transversal.hpp"
#include "factor/direct/analysis/scaling/value_kernels.hpp"
#include "sparse/for_each_row.hpp"

namespace resolvent::detail {

RV_ENTRY_SUM_KERNEL(FindMirrors)
RV_ENTRY_KERNEL(ListLackingMirrors)
RV_ITEM_KERNEL(ListLackingDiagonals)
RV_ITEM_KERNEL(MergeOffsetsAndKeys)
RV_ENTRY_KERNEL(MergeEntries)
RV_ENTRY_KERNEL(ListEntryKeys)
RV_ITEM_KERNEL(ListDiagonalKeys)
RV_ITEM_KERNEL(MarkDistinct)
RV_ITEM_KERNEL(ListDistinct)

RV_ITEM_KERNEL(ShiftByLargest)
RV_SUM_KERNEL(SurveyDiagonal)
RV_ITEM_KERNEL(ShiftByDiagonal)
RV_FOLD_KERNEL(ShareOfConstraints)
RV_SUM_KERNEL(WeighYieldingRows)
RV_ITEM_KERNEL(YieldToConstraints)
RV_SUM_KERNEL(UpdateShifts)
RV_SUM_KERNEL(OpenAuction)
RV_SUM_KERNEL(AwardBids)
RV_ITEM_KERNEL(NegateLargest)
RV_SUM_KERNEL(MatchDiagonal)
RV_SUM_KERNEL(GrantClaims)
RV_ITEM_KERNEL(PlantTrees)
RV_ITEM_KERNEL(JoinTrees)
RV_SUM_KERNEL(Counting<analysis::JoinTrees>)
RV_ITEM_KERNEL(TightenTrees)
RV_SUM_KERNEL(AugmentPaths)
RV_ITEM_KERNEL(RaiseRows)
RV_SUM_KERNEL(Counting<analysis::RaiseRows>)
RV_SUM_KERNEL(CountExtremeShifts)
RV_ITEM_KERNEL(AdoptShifts)
RV_ITEM_KERNEL(CountMovedRows)
RV_ENTRY_KERNEL(ListMovedRows)
RV_SUM_KERNEL(MarkWeak)
RV_SUM_KERNEL(PairChoices)
RV_ITEM_KERNEL(FormScales)

#define RV_INSTANTIATE(V) RV_ENTRY_KERNEL(LoadOntoGraph<V>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)
#undef RV_INSTANTIATE

#define RV_INSTANTIATE(S)                                          \
  RV_GPU_KERNEL(ForEachWarp<FoldRows<analysis::AddToDiagonal<S>>>) \
  RV_GPU_KERNEL(ForEachWarp<FoldRows<analysis::PlaceBids<S>>>)     \
  RV_GPU_KERNEL(ForEachWarp<FoldRows<analysis::ClaimLargest<S>>>)  \
  RV_GPU_KERNEL(ForEachWarp<FoldRows<analysis::ClaimNearer<S>>>)   \
  RV_GPU_KERNEL(ForEachWarp<FoldRows<analysis::LowerColumns<S>>>)  \
  RV_ENTRY_SUM_KERNEL(CountDrifted<S>)                             \
  RV_ITEM_KERNEL(ListExponents<S>)                                 \
  RV_ENTRY_SUM_KERNEL(CountPlaced<S>)                              \
  RV_ITEM_KERNEL(MarkNonzeros<S>)                                  \
  RV_ENTRY_KERNEL(GatherRows<S>)                                   \
  RV_ITEM_KERNEL(ReadDiagonal<S>)                                  \
  RV_FOLD_KERNEL(ShiftedExponent<S>)                               \
  RV_FOLD_KERNEL(HeavyCoupling<S>)                                 \
  RV_FOLD_KERNEL(IsNegligible<S>)                                  \
  RV_FOLD_KERNEL(PivotRank<S>)                                     \
  RV_ENTRY_SUM_KERNEL(CountMirrored<S>)                            \
  RV_ENTRY_KERNEL(ApplyScales<S>)                                  \
  RV_ENTRY_SUM_KERNEL(FindAsymmetry<S>)
RV_FOR_EACH_WIDE(RV_INSTANTIATE)

}  // namespace resolvent::detail
