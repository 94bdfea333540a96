#include "backend/gpu/launch.cuh"
#include "multigrid/coarsening/aggregation_kernels.hpp"
#include "multigrid/coarsest_kernels.hpp"
#include "multigrid/column_lengths.hpp"

#include "multigrid/coarsening/prolongation_kernels.hpp"
#include "multigrid/elasticity/dilation_kernels.hpp"
#include "multigrid/elasticity/stiffness_kernels.hpp"
#include "multigrid/features_kernels.hpp"
#include "multigrid/padded_blocks_kernels.hpp"
#include "multigrid/rescale.hpp"
#include "multigrid/scaling_kernels.hpp"
#include "multigrid/smoothing/smoother_kernels.hpp"
#include "multigrid/units_kernels.hpp"

namespace resolvent::detail {

#define RV_GPU_ROW_KERNEL(...) RV_GPU_KERNEL(ForEachWarp<FoldRows<__VA_ARGS__>>)

RV_GPU_KERNEL(ForEach<TallyColumns>)
RV_GPU_KERNEL(Generate<MarkDenseNodes>)
RV_GPU_ROW_KERNEL(DetachDenseNodes)
RV_GPU_KERNEL(ForEach<ListNodes>)
RV_GPU_ROW_KERNEL(FindLargestCoupling)
RV_GPU_ROW_KERNEL(KeepStrongEdges)
RV_GPU_KERNEL(ForEachWarp<SpreadStandings>)
RV_GPU_KERNEL(Reduce<CountStandings>)
RV_GPU_KERNEL(Generate<MarkRoots>)
RV_GPU_KERNEL(Generate<NumberRoots>)
RV_GPU_ROW_KERNEL(JoinAggregates)
RV_GPU_KERNEL(Generate<KeyByAggregate>)
RV_GPU_KERNEL(Generate<CountTentativeEntries>)
RV_GPU_KERNEL(Reduce<SumShares>)
RV_GPU_KERNEL(Generate<ScaleWeights<float>>)
RV_GPU_KERNEL(Generate<ScaleWeights<double>>)
RV_GPU_KERNEL(Reduce<SumFieldExponents<float>>)
RV_GPU_KERNEL(Reduce<SumFieldExponents<double>>)
RV_GPU_KERNEL(ForEach<ScaleField<float>>)
RV_GPU_KERNEL(ForEach<ScaleField<double>>)
RV_GPU_KERNEL(ForEach<MarkMultipliers<float>>)
RV_GPU_KERNEL(ForEach<MarkMultipliers<double>>)
RV_GPU_KERNEL(Reduce<SumProfiles>)
RV_GPU_KERNEL(Reduce<SumMaterials>)
RV_GPU_KERNEL(Generate<RandomForce>)
RV_GPU_ROW_KERNEL(ApplyPencil)
RV_GPU_KERNEL(Reduce<ProjectPencil>)
RV_GPU_KERNEL(ForEach<AdvanceSearch>)
RV_GPU_KERNEL(Reduce<MeasureAxes>)
RV_GPU_KERNEL(ForEachWarp<SolvePanel<double>>)
RV_GPU_KERNEL(ForEachWarp<SolvePanel<Complex<double>>>)
RV_GPU_KERNEL(Generate<DiagonalModuli<double>>)
RV_GPU_KERNEL(Generate<DiagonalModuli<Complex<double>>>)
RV_GPU_KERNEL(ForEach<EliminatePanel<double>>)
RV_GPU_KERNEL(ForEach<EliminatePanel<Complex<double>>>)

#define RV_INSTANTIATE(V)                        \
  RV_GPU_KERNEL(Reduce<CountRows<V>>)            \
  RV_GPU_ROW_KERNEL(ProfileNodes<V>)             \
  RV_GPU_ROW_KERNEL(SplitStiffness<V>)           \
  RV_GPU_KERNEL(Generate<CentredCoordinate<V>>)  \
  RV_GPU_ROW_KERNEL(ShrinkMultipliers<V>)        \
  RV_GPU_KERNEL(Reduce<SampleSolidNodes<V>>)     \
  RV_GPU_ROW_KERNEL(CopyToPadded<V>)             \
  RV_GPU_ROW_KERNEL(ShrinkPenalties<V>)          \
  RV_GPU_ROW_KERNEL(CoupleBlocks<V>)             \
  RV_GPU_ROW_KERNEL(AdjointOfEachBlock<V>)       \
  RV_GPU_ROW_KERNEL(CoupleEntries<V>)            \
  RV_GPU_KERNEL(Generate<NearNullVector<V>>)     \
  RV_GPU_KERNEL(ForEachWarp<FitConstants<V>>)    \
  RV_GPU_KERNEL(ForEachWarp<FitVectors<V>>)      \
  RV_GPU_ROW_KERNEL(BuildProlongatorSmoother<V>) \
  RV_GPU_KERNEL(Generate<ConjugateOfOrigin<V>>)  \
  RV_GPU_ROW_KERNEL(AdjointOnPattern<V>)         \
  RV_GPU_ROW_KERNEL(RelaxScales<V>)              \
  RV_GPU_ROW_KERNEL(WeighRows<V>)                \
  RV_GPU_KERNEL(Reduce<JudgeWeights<V>>)         \
  RV_GPU_KERNEL(ForEach<StartLanczos<V>>)        \
  RV_GPU_KERNEL(Reduce<MeasureLanczos<V>>)       \
  RV_GPU_KERNEL(AdvanceLanczos<V>)               \
  RV_GPU_KERNEL(ForEach<SpreadRows<V>>)          \
  RV_GPU_ROW_KERNEL(Rescale<V, V, V>)
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

#define RV_INSTANTIATE_PAIR(V, L)               \
  RV_GPU_KERNEL(ForEach<ChooseScales<V, L>>)    \
  RV_GPU_ROW_KERNEL(ScaleConstraints<V, L>)     \
  RV_GPU_KERNEL(Reduce<CountDriftedRows<V, L>>) \
  RV_GPU_KERNEL(Generate<ScaleNearNullVector<V, L>>)
RV_FOR_EACH_PRECISION_PAIR(RV_INSTANTIATE_PAIR)

#define RV_INSTANTIATE_MIXED(V, L)    \
  RV_GPU_ROW_KERNEL(Rescale<V, L, L>) \
  RV_GPU_ROW_KERNEL(Rescale<L, V, L>) \
  RV_GPU_ROW_KERNEL(Rescale<V, V, L>)
RV_INSTANTIATE_MIXED(double, float)
RV_INSTANTIATE_MIXED(Complex<double>, Complex<float>)

}  // namespace resolvent::detail
