#include "ordering/dissection/separator/potential.hpp"

#include <utility>

namespace resolvent::detail::dissection {
namespace {

Buffer<int> bisect_coarsest(Backend& backend, const CoarseLevel& coarsest, int trials, std::uint32_t seed) {
  constexpr int attempts = 4;
  const PartsView parts = coarsest.parts.view();
  const Buffer<Bisection> bisections(backend, Index{trials} * parts.count * attempts);
  for_each_warp(backend, bisections.size(),
                BisectParts{coarsest.graph.view(), parts, attempts, scrambled(seed), bisections.data()});
  Buffer<int> potentials(backend, Index{trials} * coarsest.graph.size());
  each(backend, coarsest.graph.size(), StartPotentials{parts, attempts, bisections.data(), potentials.data()},
       trials);
  return potentials;
}

}  // namespace

Buffer<Level> find_potentials(Backend& backend, const GraphView& graph, const PartsView& parts, int trials,
                              std::uint32_t seed, const FactorWatch& watch) {
  constexpr int coarse_steps = 6;
  constexpr int fine_steps = 3;
  std::vector<CoarseLevel> hierarchy = coarsen(backend, graph, parts, seed, watch);
  Buffer<int> potentials = bisect_coarsest(backend, hierarchy.back(), trials, seed);
  while (!hierarchy.empty()) {
    const CoarseLevel coarse = std::move(hierarchy.back());
    hierarchy.pop_back();
    const GraphView finer = hierarchy.empty() ? graph : hierarchy.back().graph.view();
    const PartsView finer_parts = hierarchy.empty() ? parts : hierarchy.back().parts.view();
    Buffer<int> spare(backend, Index{trials} * finer.size);
    each(backend, finer.size,
         ProlongPotentials{coarse.images.data(), coarse.graph.size(), potentials.data(), spare.data()},
         trials);
    potentials = std::exchange(spare, Buffer<int>(backend, spare.size()));
    for (int step = hierarchy.empty() ? fine_steps : coarse_steps; step > 0; --step) {
      watch.check();
      fold_rows(backend, finer, SmoothPotentials{finer, finer_parts, potentials.data(), spare.data()},
                trials);
      std::swap(potentials, spare);
    }
  }
  return round_to_levels(backend, parts, graph.size, potentials);
}

}  // namespace resolvent::detail::dissection
