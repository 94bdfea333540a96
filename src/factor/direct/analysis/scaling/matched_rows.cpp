#include "factor/direct/analysis/scaling/matched_rows.hpp"

namespace resolvent::detail::analysis {

template <class S>
bool is_nearly_symmetric(Backend& backend, const GraphValues<S>& matrix) {
  using Count = CountMirrored<S>;
  const auto counts = sum_of_entries(backend, matrix.graph, Count{matrix});
  return static_cast<double>(counts[Count::with_mirror]) >=
         host::symmetric_from * static_cast<double>(counts[Count::couplings]);
}

template <class S>
MatchedRows<S>::Layout::Layout(Backend& backend, Buffer<Index> own_offsets, Buffer<LocalIndex> own_columns)
    : offsets(std::move(own_offsets)),
      columns(std::move(own_columns)),
      graph(backend,
            {offsets.size() - 1, offsets.size() - 1, columns.size(), offsets.data(), columns.data()}),
      values(backend, graph.view().entries),
      mirror_values(backend, values.size()) {}

template <class S>
void MatchedRows<S>::lay_out(Backend& backend, const GraphValues<S>& given, const MatchingView& matching) {
  const GraphView& graph = given.graph;
  const Buffer<Index> before(backend, graph.entries + 1);
  each_item(backend, graph.entries, MarkNonzeros<S>{given.values, before.data()});
  exclusive_scan(backend, before.data(), graph.entries);
  Buffer<Index> offsets(backend, graph.rows + 1);
  const MovedRows moved{graph, before.data(), matching.column_of, offsets.data()};
  each_item(backend, graph.rows, CountMovedRows{moved});
  exclusive_scan(backend, offsets.data(), graph.rows);
  Buffer<LocalIndex> columns(backend, read_back(backend, offsets.data() + graph.rows));
  each_entry(backend, graph, ListMovedRows{moved, columns.data()});
  layout_.emplace(backend, std::move(offsets), std::move(columns));
}

template <class S>
bool MatchedRows<S>::load(Backend& backend, const GraphValues<S>& given, const MatchingView& matching) {
  const Timed timed(backend, "scaling row order");
  const GraphView& graph = given.graph;
  const auto fits = [&](const Pattern& reordered) {
    using Count = CountPlaced<S>;
    const auto counts = sum_of_entries(backend, graph, Count{given, matching.column_of, reordered});
    return counts[Count::nonzeros] == reordered.entries && counts[Count::placed] == reordered.entries;
  };
  const bool is_new = !layout_ || !fits(layout_->graph.view().matrix);
  if (is_new) lay_out(backend, given, matching);
  each_entry(backend, layout_->graph.view(), GatherRows<S>{given, matching.row_of, matrix()});
  return is_new;
}

#define RV_INSTANTIATE(S)                                             \
  template bool is_nearly_symmetric(Backend&, const GraphValues<S>&); \
  template class MatchedRows<S>;
RV_FOR_EACH_WIDE(RV_INSTANTIATE)

}  // namespace resolvent::detail::analysis
