#include "ordering/dissection/elimination.hpp"

#include "core/algorithms.hpp"

namespace resolvent::detail::dissection {

std::optional<Reduction> eliminate_low_degrees(Backend& backend, const GraphView& graph, int round) {
  constexpr LocalIndex worthwhile_share = 32;
  const Buffer<std::uint8_t> ranks(backend, graph.size);
  const Buffer<bool> goes(backend, graph.size);
  const Buffer<Index> counts(backend, Index{graph.size} + 1);
  each(backend, graph.size, RankCandidates{graph, ranks.data()});
  each(backend, graph.size, ChooseEliminated{graph, ranks.data(), scrambled(round), goes.data()});
  fold_rows(backend, graph, MeasureFilledRows{graph, goes.data(), counts.data()});
  exclusive_scan(backend, counts.data(), graph.size);
  const Index totals = read_back(backend, counts.data() + graph.size);
  const LocalIndex survivors = TwoCounts::vertices(totals);
  if (graph.size - survivors <= graph.size / worthwhile_share) return std::nullopt;

  Buffer<LocalIndex> images(backend, graph.size);
  EdgeTables tables(backend, survivors, TwoCounts::others(totals));
  each(backend, graph.size,
       NumberSurvivors{graph, goes.data(), counts.data(), images.data(), tables.view().offsets,
                       tables.weights()});
  fold_rows(backend, graph, FillRows{graph, images.data(), tables.view()});
  return Reduction{std::move(tables).finish(), std::move(images)};
}

}  // namespace resolvent::detail::dissection
