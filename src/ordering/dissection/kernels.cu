#include "backend/gpu/launch.cuh"
#include "ordering/dissection/components.hpp"
#include "ordering/dissection/compression.hpp"
#include "ordering/dissection/contraction.hpp"
#include "ordering/dissection/edge_tables.hpp"
#include "ordering/dissection/elimination.hpp"
#include "ordering/dissection/leaves.hpp"
#include "ordering/dissection/minimum_degree.hpp"
#include "ordering/dissection/reduced_graph.hpp"
#include "ordering/dissection/separator/band.hpp"
#include "ordering/dissection/separator/bisection.hpp"
#include "ordering/dissection/separator/coarsening.hpp"
#include "ordering/dissection/separator/distances.hpp"
#include "ordering/dissection/separator/flow.hpp"
#include "ordering/dissection/separator/levels.hpp"
#include "ordering/dissection/separator/potential.hpp"
#include "ordering/dissection/separator/separators.hpp"
#include "ordering/dissection/separator/sweep.hpp"
#include "ordering/dissection/splitting.hpp"
#include "ordering/dissection/subgraph.hpp"

namespace resolvent::detail {

RV_GPU_KERNEL(dissection::Each<dissection::FindTerminals>)
RV_GPU_KERNEL(dissection::FoldRows<dissection::MeasureBands>)
RV_GPU_KERNEL(dissection::FoldRows<dissection::CopyBands>)
RV_GPU_KERNEL(dissection::Each<dissection::CopyHeights>)
RV_GPU_KERNEL(ForEachWarp<dissection::BisectParts>)
RV_GPU_KERNEL(dissection::FoldRows<dissection::ChooseBestNeighbours>)
RV_GPU_KERNEL(dissection::Each<dissection::CoarsenParts>)
RV_GPU_KERNEL(dissection::FoldRows<dissection::HookToLeastNeighbours>)
RV_GPU_KERNEL(dissection::Each<dissection::FindRoots>)
RV_GPU_KERNEL(dissection::FoldRows<dissection::UniteTrees>)
RV_GPU_KERNEL(dissection::FoldRows<dissection::HashNeighbourhoods>)
RV_GPU_KERNEL(dissection::FoldRows<dissection::FindFirstTwins>)
RV_GPU_KERNEL(dissection::Each<dissection::NumberKept>)
RV_GPU_KERNEL(dissection::Each<dissection::JoinTwins>)
RV_GPU_KERNEL(dissection::Each<dissection::CountHighDegrees>)
RV_GPU_KERNEL(dissection::Each<dissection::FlagSparseRows>)
RV_GPU_KERNEL(dissection::Each<dissection::MeasureClusters>)
RV_GPU_KERNEL(dissection::Each<dissection::NumberClusters>)
RV_GPU_KERNEL(dissection::FoldRows<dissection::JoinClusters>)
RV_GPU_KERNEL(dissection::Each<dissection::StartSearches>)
RV_GPU_KERNEL(dissection::AdvanceSearches)
RV_GPU_KERNEL(dissection::Each<dissection::FindFarthest>)
RV_GPU_KERNEL(dissection::FoldRows<dissection::EmptyTables>)
RV_GPU_KERNEL(dissection::Each<dissection::RankCandidates>)
RV_GPU_KERNEL(dissection::Each<dissection::ChooseEliminated>)
RV_GPU_KERNEL(dissection::FoldRows<dissection::MeasureFilledRows>)
RV_GPU_KERNEL(dissection::Each<dissection::NumberSurvivors>)
RV_GPU_KERNEL(dissection::FoldRows<dissection::FillRows>)
RV_GPU_KERNEL(dissection::Each<dissection::KeyByImage>)
RV_GPU_KERNEL(dissection::Each<dissection::Invert<Index>>)
RV_GPU_KERNEL(dissection::Each<dissection::Invert<LocalIndex>>)
RV_GPU_KERNEL(dissection::Each<dissection::StartPreflow>)
RV_GPU_KERNEL(dissection::FoldRows<dissection::PushFromOutlets>)
RV_GPU_KERNEL(dissection::FoldRows<dissection::PushFromInlets>)
RV_GPU_KERNEL(dissection::OrderLeaves)
RV_GPU_KERNEL(dissection::Each<dissection::SetRowBits>)
RV_GPU_KERNEL(Reduce<dissection::SurveyVerticesLeft>)
RV_GPU_KERNEL(ForEachWarp<dissection::ChoosePivots>)
RV_GPU_KERNEL(dissection::Each<dissection::MarkLeaving>)
RV_GPU_KERNEL(ForEachWarp<dissection::JoinNeighbourhoods>)
RV_GPU_KERNEL(dissection::Each<dissection::KeyByTurn>)
RV_GPU_KERNEL(Reduce<dissection::CountFlags>)
RV_GPU_KERNEL(ForEachWarp<dissection::MeasureRanges>)
RV_GPU_KERNEL(dissection::Each<dissection::RoundValues>)
RV_GPU_KERNEL(dissection::Each<dissection::StartPotentials>)
RV_GPU_KERNEL(dissection::Each<dissection::ProlongPotentials>)
RV_GPU_KERNEL(dissection::FoldRows<dissection::SmoothPotentials>)
RV_GPU_KERNEL(dissection::Each<dissection::KeepCheapest>)
RV_GPU_KERNEL(dissection::FoldRows<dissection::MarkSeparators>)
RV_GPU_KERNEL(dissection::Each<dissection::SeatInOnePart>)
RV_GPU_KERNEL(dissection::Each<dissection::KeyByComponent>)
RV_GPU_KERNEL(dissection::Each<dissection::Reseat>)
RV_GPU_KERNEL(dissection::Each<dissection::KeepLargeComponents>)
RV_GPU_KERNEL(dissection::FoldRows<dissection::CountKeptEdges>)
RV_GPU_KERNEL(dissection::Each<dissection::CopyKeptEdges>)
RV_GPU_KERNEL(Reduce<dissection::AddUpCuts>)
RV_GPU_KERNEL(dissection::FoldRows<dissection::WeighLevels>)
RV_GPU_KERNEL(ForEachWarp<dissection::ChooseThresholds>)

}  // namespace resolvent::detail
