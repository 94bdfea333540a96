#include "ordering/dissection/separator/coarsening.hpp"

#include "core/algorithms.hpp"

namespace resolvent::detail::dissection {

std::vector<CoarseLevel> coarsen(Backend& backend, GraphView graph, PartsView parts, std::uint32_t seed,
                                 const FactorWatch& watch) {
  std::vector<CoarseLevel> levels;
  const Buffer<LocalIndex> parents(backend, graph.size);
  const Buffer<Index> has_large_part(backend, 1);
  bool goes_on = true;
  while (goes_on) {
    watch.check();
    seed = scrambled(seed + 1);
    fold_rows(backend, graph, ChooseBestNeighbours{graph, parts, seed, parents.data()});
    watch.check();
    Contraction coarse = contract(backend, graph, parents.data());
    Parts coarse_parts(backend, parts.count, coarse.graph.size());
    has_large_part.zero();
    each(backend, graph.size,
         CoarsenParts{parts, coarse.images.data(), coarse.roots_before.data(), coarse_parts.starts.data(),
                      coarse_parts.of_vertex.data(), has_large_part.data()});
    levels.push_back({{std::move(coarse.graph), std::move(coarse.images)}, std::move(coarse_parts)});
    graph = levels.back().graph.view();
    parts = levels.back().parts.view();
    // The mean size often tells, with no wait.
    goes_on =
        graph.size > Index{coarsest_size} * parts.count || read_back(backend, has_large_part.data()) != 0;
  }
  return levels;
}

}  // namespace resolvent::detail::dissection
