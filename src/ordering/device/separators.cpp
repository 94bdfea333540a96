#include "ordering/device/separators.hpp"

#include <cstdio>

#include "ordering/device/band.hpp"
#include "ordering/device/distances.hpp"
#include "ordering/device/potential.hpp"
#include "ordering/device/tune.hpp"

namespace resolvent::detail::dissection {

Separators find_separators(Backend& backend, const GraphView& graph, const PartsView& parts, Effort effort,
                           std::uint32_t seed) {
  const bool th = effort == Effort::thorough;
  seed += 100 * tune("SEED", 0);
  const int diffused = th ? tune("TRIALS", 3) : tune("QTRIALS", 1);

  const BandShape shape{th ? tune("LAYERS", 8) : tune("QLAYERS", 3), tune("PERCENT", 15), tune("CORE", 30),
                        tune("C", 4)};
  const Index n = graph.size;
  const Index p = parts.count;
  const Buffer<Level> levels(backend, 4 * n);
  const Buffer<SweepCut> cuts(backend, 4 * p);
  {
    const Buffer<Level> tl(backend, diffused * n);
    const Buffer<SweepCut> tc(backend, diffused * p);
    find_potentials(backend, graph, parts, diffused, seed, tl.data());
    sweep(backend, graph, parts, diffused, tl.data(), shape, tc.data());
    each(backend, n, KeepCheapest{graph, parts, diffused, tl.data(), tc.data(), levels.data(), cuts.data()});
  }
  const int searched =
      n <= (th ? tune("LONG", 400) : tune("QLONG", 64)) * add_up(backend, cuts.data(), p).weight
          ? tune("BFS", 1)
          : 0;
  if (searched > 0) {
    const Buffer<Level> tl(backend, searched * n);
    const Buffer<SweepCut> tc(backend, searched * p);
    find_distances(backend, graph, parts, searched, seed, tl.data());
    sweep(backend, graph, parts, searched, tl.data(), shape, tc.data());
    each(backend, n,
         KeepCheapest{graph, parts, searched, tl.data(), tc.data(), levels.data() + n, cuts.data() + p});
  }
  const int first = searched > 0 ? 2 : 1;
  const int flowed = searched > 0 ? tune("FLOWED", 1) : 1;
  flow_across_bands(backend, graph, parts, flowed, levels.data(), cuts.data(),
                    th ? tune("R1", 15) : tune("QR1", 4), levels.data() + first * n);
  sweep(backend, graph, parts, flowed, levels.data() + first * n, shape, cuts.data() + first * p);
  const Buffer<Level> bl(backend, n);
  const Buffer<SweepCut> bc(backend, p);
  each(backend, n,
       KeepCheapest{graph, parts, first + flowed, levels.data(), cuts.data(), bl.data(), bc.data()});
  Buffer<bool> flags(backend, n);
  fold_rows(backend, graph, MarkSeparators{graph, parts, bl.data(), bc.data(), flags.data()});
  const CutTotals totals = add_up(backend, bc.data(), p);
  const double mean = 1.0 * totals.weight / p;
  if (tune("V", 0))
    std::printf(" th %d mean %.0f worth %.0f\n", th, mean, mean * mean * mean * p / (graph.edges + 1e6));
  return {std::move(flags),
          mean * mean * mean * p > tune("HEAVY", 1000) * (graph.edges + 1.0 * tune("FLOOR", 1000000))
              ? Effort::thorough
              : Effort::quick};
}

}  // namespace resolvent::detail::dissection
