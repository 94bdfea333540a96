#include "factor/direct/device_analysis/scaling/matched_rows.hpp"

namespace resolvent::detail::analysis {

namespace {

Pattern unpacked(Backend& backend, const EntryList& entries, const Buffer<Index>& offsets,
                 const Buffer<LocalIndex>& columns) {
  const Index rows = offsets.size() - 1;
  each_item(backend, std::max(offsets.size(), entries.size()),
            UnpackEntries{entries.packing, entries.keys.data(), rows, entries.size(), offsets.data(),
                          columns.data()});
  return {rows, rows, entries.size(), offsets.data(), columns.data()};
}

}  // namespace

template <class S>
bool is_nearly_symmetric(Backend& backend, const GraphValues<S>& matrix) {
  using Count = CountMirrored<S>;
  const auto counts = sum_of_items(backend, matrix.graph.entries, Count{matrix});
  return static_cast<double>(counts[Count::with_mirror]) >=
         host::symmetric_from * static_cast<double>(counts[Count::couplings]);
}

template <class S>
MatchedRows<S>::Layout::Layout(Backend& backend, Index rows, const EntryList& entries)
    : offsets(backend, rows + 1),
      columns(backend, entries.size()),
      graph(backend, unpacked(backend, entries, offsets, columns)),
      values(backend, graph.view().entries),
      mirror_values(backend, values.size()) {}

template <class S>
bool MatchedRows<S>::load(Backend& backend, const GraphValues<S>& given, const MatchingView& matching) {
  const Timed timed(backend, "scaling row order");
  const GraphView& graph = given.graph;
  const auto fits = [&](const Pattern& reordered) {
    using Count = CountPlaced<S>;
    const auto counts = sum_of_items(backend, graph.entries, Count{given, matching.column_of, reordered});
    return counts[Count::nonzeros] == reordered.entries && counts[Count::placed] == reordered.entries;
  };
  const bool is_new = !layout_ || !fits(layout_->graph.view().matrix);
  if (is_new) {
    const EntryKeys packing(graph.rows, graph.rows);
    const EntryList entries{
        packing, select_entries(backend, graph, MovedNonzeros<S>{given.values, matching.column_of, packing})};
    entries.sort(backend);
    layout_.emplace(backend, graph.rows, entries);
  }
  each_item(backend, layout_->values.size(), GatherRows<S>{given, matching.row_of, matrix()});
  return is_new;
}

#define RV_INSTANTIATE(S)                                             \
  template bool is_nearly_symmetric(Backend&, const GraphValues<S>&); \
  template class MatchedRows<S>;
RV_FOR_EACH_WIDE(RV_INSTANTIATE)

}  // namespace resolvent::detail::analysis
