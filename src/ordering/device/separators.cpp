#include "ordering/device/separators.hpp"

#include <cstdio>

#include "ordering/device/band.hpp"
#include "ordering/device/distances.hpp"
#include "ordering/device/potential.hpp"
#include "ordering/device/tune.hpp"

namespace resolvent::detail::dissection {

Buffer<bool> find_separators(Backend& backend, const GraphView& graph, const PartsView& parts, int depth) {
  const int diffused = depth < tune("TOP", 7) ? tune("TRIALS", 3) : tune("LOW", 1);
  const int searched = depth < tune("BTOP", 7) ? tune("BFS", 1) : 0;
  const int trials = diffused + searched;
  const Index items = Index{trials} * graph.size;
  const Index tasks = Index{trials} * parts.count;
  const BandShape shape{tune("LAYERS", 8), tune("PERCENT", 15), tune("CORE", 30), tune("C", 4)};
  // The potentials' cuts come first, and then the flows'.
  const Buffer<Level> levels(backend, 2 * items);
  const Buffer<SweepCut> cuts(backend, 2 * tasks);
  if (diffused > 0)
    find_potentials(backend, graph, parts, diffused, depth + 100 * tune("SEED", 0), levels.data());
  if (searched > 0)
    find_distances(backend, graph, parts, searched, depth + 100 * tune("SEED", 0),
                   levels.data() + Index{diffused} * graph.size);
  sweep(backend, graph, parts, trials, levels.data(), shape, cuts.data());
  flow_across_bands(backend, graph, parts, trials, levels.data(), cuts.data(), tune("R1", 6),
                    levels.data() + items);
  sweep(backend, graph, parts, trials, levels.data() + items, shape, cuts.data() + tasks);
  if (tune("V", 0) && parts.count <= 2) {
    backend.wait();
    for (int k = 0; k < tasks; ++k)
      std::printf(" %d>%d", cuts.data()[k].weight, cuts.data()[k + tasks].weight);
    std::puts("");
  }

  const Buffer<int> winners(backend, parts.count);
  Buffer<bool> in_separator(backend, graph.size);
  each(backend, parts.count, ChooseWinners{parts.count, 2 * trials, cuts.data(), winners.data()});
  fold_rows(backend, graph,
            MarkSeparators{graph, parts, levels.data(), cuts.data(), winners.data(), in_separator.data()});
  return in_separator;
}

}  // namespace resolvent::detail::dissection
