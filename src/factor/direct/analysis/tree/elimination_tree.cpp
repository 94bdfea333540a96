#include "factor/direct/analysis/tree/elimination_tree.hpp"

namespace resolvent::detail::analysis {

EntryList essential_entries(Backend& backend, const Pattern& graph, const LocalIndex* order) {
  const Timed timed(backend, "symbolic entries");
  const Index n = graph.rows;
  const TiledPattern tiled(backend, graph);
  const Buffer<LocalIndex> steps(backend, n);
  const Buffer<LocalIndex> latest(backend, n);
  each_item(backend, n, NumberSteps{order, steps.data()});
  fold_rows(backend, tiled.view(), EarlierNeighbour{steps.data()}, latest.data());
  const EntryKeys packing(n, n);
  return {packing, select_entries(backend, tiled.view(),
                                  EssentialEntry{graph, order, steps.data(), latest.data(), packing})};
}

Buffer<LocalIndex> elimination_parents(Backend& backend, const EntryList& lower, Index steps) {
  const Timed timed(backend, "symbolic elimination tree");
  const Buffer<Index> edges(backend, lower.size());
  if (edges.size() > 0) backend.copy(edges.data(), lower.keys.data(), {edges.bytes()}, Direction::on_device);
  const Buffer<LocalIndex> links(backend, 2 * steps);
  const Buffer<LocalIndex> exits(backend, 2 * steps);
  Components components{links.data(), exits.data()};
  Components spare{links.data() + steps, exits.data() + steps};
  Buffer<LocalIndex> parents(backend, steps);
  each_item(backend, steps, BeginTree{components, parents.data()});
  for (auto half = static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(steps)) / 2); half > 0;
       half /= 2) {
    const Halving round{half, lower.packing, edges.data(), components, parents.data()};
    each_item(backend, edges.size(), JoinLowerHalves{round});
    each_item(backend, edges.size(), FindExits{round});
    each_item(backend, steps, TakeExits{round, spare});
    std::swap(components, spare);
  }
  return parents;
}

}  // namespace resolvent::detail::analysis
