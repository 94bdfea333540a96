#include "multigrid/coarsening/prolongation.hpp"

#include "core/algorithms.hpp"
#include "multigrid/coarsening/prolongation_kernels.hpp"
#include "sparse/pattern/pattern_kernels.hpp"
#include "sparse/pattern/transpose.hpp"

namespace resolvent::detail {

namespace {

struct MemberLists {
  MemberLists(Backend& backend, const Aggregates& aggregates)
      : keyed(aggregates.count + 1, aggregates.of_node.size()),
        starts(backend, aggregates.count + 1),
        nodes(backend, aggregates.of_node.size()) {
    generate(backend, nodes.size(), nodes.data(),
             KeyByAggregate{keyed, aggregates.of_node.data(), aggregates.count});
    keyed.sort(backend, nodes);
    generate(backend, starts.size(), starts.data(),
             FindFirstOfKey{nodes.data(), nodes.size(), keyed.position_bits});
  }

  KeyedPositions keyed;
  Buffer<Index> starts;
  Buffer<Index> nodes;
};

}  // namespace

template <class V>
Buffer<V> vectors_of(Backend& backend, const NearNullSpace<V>& space) {
  const Index rows = space.scales.size();
  Buffer<V> vectors(backend, rows * space.coarse_block());
  for (int j = 0; j < space.coarse_block(); ++j) {
    const Wide<V>* given = space.given > 0 ? space.vectors.data() + j * rows : nullptr;
    generate(backend, rows, vectors.data() + j * rows,
             NearNullVector<V>{given, space.scales.data(), space.block, j});
  }
  return vectors;
}

template <class V>
Tentative<V> fit_near_null_space(Backend& backend, const Aggregates& aggregates, const NearNullSpace<V>& fine,
                                 bool has_dense_blocks) {
  const Timed timed(backend, "gamg tentative prolongator");
  const MemberLists lists(backend, aggregates);
  const Members members{lists.starts.data(), lists.keyed, lists.nodes.data(), fine.block};
  const Index rows = fine.scales.size();
  const Index coarse_rows = aggregates.count * fine.coarse_block();
  const int given = fine.given;
  const int width = given > 0 || has_dense_blocks ? fine.coarse_block() : 1;

  const Index entries = read_back(backend, members.starts + aggregates.count) * fine.block * width;
  Tentative<V> result{{backend, rows, coarse_rows, entries},
                      {fine.coarse_block(), {backend, coarse_rows}, {backend, coarse_rows * given}, given}};
  const auto& [prolongator, coarse] = result;
  generate(backend, rows, prolongator.offsets.data(),
           CountTentativeEntries{aggregates.of_node.data(), fine.block, width});
  exclusive_scan(backend, prolongator.offsets.data(), rows);
  const TentativeEntries<V> target{prolongator.offsets.data(), prolongator.columns.data(),
                                   prolongator.values.data()};
  if (given == 0) {
    for_each_warp(backend, coarse_rows,
                  FitConstants<V>{members, width, fine.scales.data(), target, coarse.scales.data()});
  } else {
    coarse.vectors.zero();
    for_each_warp(backend, aggregates.count,
                  FitVectors<V>{members,
                                fine.scales.data(),
                                {fine.vectors.data(), rows, given},
                                target,
                                coarse.scales.data(),
                                {coarse.vectors.data(), coarse_rows, given}});
  }
  return result;
}

template <class V>
OwnedCsr<V> prolongator_smoother(const Csr<V>& matrix, const Couplings& couplings, const RealOf<V>* scales,
                                 const RealOf<V>* weights, double omega, double threshold,
                                 Index longest_smoothed) {
  Backend& backend = couplings.backend();
  const Timed timed(backend, "gamg smooth prolongator");
  const int width = couplings.has_dense_blocks() ? couplings.block() : 1;
  OwnedCsr<V> smoother(backend, matrix.rows, matrix.cols, matrix.entries + matrix.rows * width);
  if (matrix.rows == 0) smoother.offsets.zero();
  const auto share = static_cast<float>(threshold * threshold);
  for_each_row(
      backend, matrix,
      BuildProlongatorSmoother<V>{matrix, couplings.graph(), couplings.largest(), share, couplings.block(),
                                  width, scales, weights, static_cast<RealOf<V>>(omega), longest_smoothed,
                                  smoother.offsets.data(), smoother.columns.data(), smoother.values.data()});
  return smoother;
}

template <class V>
OwnedCsr<V> adjoint(Backend& backend, const Csr<V>& matrix, BlockShape expected) {
  OwnedCsr<V> result(backend, matrix.cols, matrix.rows, matrix.entries);
  const auto graph =
      expected.rows * expected.cols > 1 ? BlockGraph::of(backend, matrix, expected) : std::nullopt;
  if (graph) {
    const TransposedPattern flipped(backend, graph->pattern);
    expand_blocks(backend, flipped.pattern, {expected.cols, expected.rows}, result.offsets.data(),
                  result.columns.data());
    for_each_row(backend, flipped.pattern,
                 AdjointOfEachBlock<V>{graph->pattern, expected, matrix.values, flipped.pattern,
                                       flipped.origins.data(), result.values.data()});
    return result;
  }
  result.values = {};  // The sort is the peak of the set-up's memory.
  const Buffer<Index> origins(backend, matrix.entries);
  transpose_pattern(backend, matrix, result.offsets.data(), result.columns.data(), origins.data());
  result.values = Buffer<V>(backend, matrix.entries);
  generate(backend, matrix.entries, result.values.data(),
           ConjugateOfOrigin<V>{matrix.values, origins.data()});
  return result;
}

template <class V>
NearAdjoint<V>::NearAdjoint(const Csr<V>& matrix, const HaloPlan& plan, int block)
    : pattern_(matrix), layout_(plan.ghosts().layout) {
  Backend& backend = plan.backend();
  const Timed timed(backend, "gamg adjoint");
  if (!plan.ranks().any(plan.ghosts().count() > 0)) {
    constexpr double harmless_share = 0.08;
    mirrored_ = Buffer<V>(backend, matrix.entries);
    const Buffer<float> lost_shares(backend, matrix.rows);
    for_each_row_in_pieces(backend, matrix,
                           AdjointOnPattern<V>{matrix, mirrored_.data(), lost_shares.data()});
    const double lost = plan.ranks().total(reduce(backend, matrix.rows, SumShares{lost_shares.data()}));
    if (lost <= harmless_share * static_cast<double>(layout_.rows())) return;
    mirrored_ = {};
  }
  sorted_.emplace(adjoint(matrix, layout_, plan.ghosts(), block));
}

#define RV_INSTANTIATE(V)                                                                                \
  template Buffer<V> vectors_of(Backend&, const NearNullSpace<V>&);                                      \
  template Tentative<V> fit_near_null_space(Backend&, const Aggregates&, const NearNullSpace<V>&, bool); \
  template OwnedCsr<V> prolongator_smoother(const Csr<V>&, const Couplings&, const RealOf<V>*,           \
                                            const RealOf<V>*, double, double, Index);                    \
  template OwnedCsr<V> adjoint(Backend&, const Csr<V>&, BlockShape);                                     \
  template class NearAdjoint<V>;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
