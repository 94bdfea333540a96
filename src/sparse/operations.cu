#include "backend/gpu/launch.cuh"
#include "sparse/derived/block_product_kernel.hpp"
#include "sparse/derived/dense_blocks_kernels.hpp"
#include "sparse/derived/long_product_rows_kernels.hpp"
#include "sparse/derived/matrix_product_kernels.hpp"
#include "sparse/diagonal_kernels.hpp"
#include "sparse/value_kernels.hpp"

namespace resolvent::detail {

RV_GPU_KERNEL(Reduce<CopyOffsets>)
RV_GPU_KERNEL(Reduce<CheckIndices>)
RV_GPU_KERNEL(ForEachWarp<FoldRows<ListRows>>)
RV_GPU_KERNEL(Reduce<CountDescents>)
RV_GPU_KERNEL(Reduce<FindDifference>)
RV_GPU_KERNEL(Reduce<LocateDiagonal>)
RV_GPU_KERNEL(ForEach<ListDiagonal>)
RV_GPU_KERNEL(Generate<KeyByColumn>)
RV_GPU_KERNEL(Generate<FindFirstOfKey>)
RV_GPU_KERNEL(ForEach<UnpackOrigins>)
RV_GPU_KERNEL(Reduce<CountKeptTriplets>)
RV_GPU_KERNEL(ForEach<MakeKeys>)
RV_GPU_KERNEL(Generate<MarkFirsts>)
RV_GPU_KERNEL(Generate<FindRowOffsets>)
RV_GPU_KERNEL(ForEach<ListGroups>)
RV_GPU_KERNEL(Reduce<FindEntryOfSecond>)
RV_GPU_KERNEL(ForEach<RankListed>)
RV_GPU_KERNEL(Reduce<FindLeastRepeat>)
RV_GPU_KERNEL(Generate<LengthOfListed>)
RV_GPU_KERNEL(Generate<Candidates>)
RV_GPU_KERNEL(ForEach<KeyCandidates>)
RV_GPU_KERNEL(Generate<MarkFilledRows>)
RV_GPU_KERNEL(ForEach<ListFilledRows>)
RV_GPU_KERNEL(Generate<RestoreOffset>)
RV_GPU_KERNEL(ForEach<FindBlockOffsets>)
RV_GPU_KERNEL(ForEachWarp<FoldRows<FindBlockColumns>>)
RV_GPU_KERNEL(ForEachWarp<ExpandBlocks>)
RV_GPU_KERNEL(Generate<CountTermsOfEntry>)
RV_GPU_KERNEL(ForEach<KeyTermsByColumn>)
RV_GPU_KERNEL(Generate<MarkNewColumns>)
RV_GPU_KERNEL(ForEach<ListNewColumns>)
RV_GPU_KERNEL(Generate<FactorsOfOrigin>)
RV_GPU_KERNEL(ForEach<ListLongRows>)
RV_GPU_KERNEL(ForEachWarp<FoldRows<CountTerms>>)
RV_GPU_KERNEL(Reduce<SumTerms>)
RV_GPU_KERNEL(ForEachWarp<FindProductColumns>)
RV_GPU_KERNEL(ForEachWarp<FindShortProductColumns>)

#define RV_INSTANTIATE(V)                             \
  RV_GPU_KERNEL(Generate<GatherOrigin<V>>)            \
  RV_GPU_KERNEL(ForEach<SumOrigins<V>>)               \
  RV_GPU_KERNEL(ForEach<AddSummands<V>>)              \
  RV_GPU_KERNEL(ForEach<AddToFirstOrigin<V>>)         \
  RV_GPU_KERNEL(Generate<ScaleByIndex<V>>)            \
  RV_GPU_KERNEL(ForEach<AddBlockDiagonal<V>>)         \
  RV_GPU_KERNEL(ForEach<UpdateDiagonal<V>>)           \
  RV_GPU_KERNEL(ForEachWarp<ZeroRows<V>>)             \
  RV_GPU_KERNEL(Generate<ModulusOfValue<V>>)          \
  RV_GPU_KERNEL(Reduce<MeasureAsymmetry<V>>)          \
  RV_GPU_KERNEL(AddToRows<V>)                         \
  RV_GPU_KERNEL(ForEachWarp<MultiplyBlockRows<V>>)    \
  RV_GPU_KERNEL(ForEachWarp<FoldRows<AddUpTerms<V>>>) \
  RV_GPU_KERNEL(ForEachWarp<MultiplyRows<V>>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
