#include "factor/direct/device_analysis/scaling/matched_rows.hpp"

#include "factor/direct/device_analysis/scaling/value_kernels.hpp"
#include "factor/direct/scaling.hpp"
#include "factor/launch.hpp"
#include "ordering/graph.hpp"
#include "ordering/refusals.hpp"

namespace resolvent::detail::analysis {

namespace {

/// The diagonal, and the other entries that are not zero.
template <class S>
host::Rows<S> nonzeros_on_host(Backend& backend, const GraphValues<S>& matrix) {
  const Pattern& graph = matrix.graph;
  const host::Pattern all{download(backend, graph.offsets, graph.rows + 1),
                          download(backend, graph.columns, graph.entries)};
  const std::vector<S> values = download(backend, matrix.values, graph.entries);
  return host::gather_rows<S>(graph.rows, [&](auto emit) {
    host::for_each_entry(all.view(), [&](LocalIndex row, LocalIndex column, Index k) {
      if (row == column || values[k] != S{}) emit(row, column, values[k]);
    });
  });
}

template <class V>
const V* overwrite(Backend& backend, const Buffer<V>& buffer, const std::vector<V>& values) {
  backend.copy(buffer.data(), values.data(), {buffer.bytes()}, Direction::to_device);
  return buffer.data();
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
std::optional<LocalIndex> find_matched_shifts(Backend& backend, const GraphValues<S>& matrix,
                                              const Shifts& shifts, const FactorWatch& watch) {
  const Timed timed(backend, "scaling on the host");
  const host::Rows<S> rows = nonzeros_on_host(backend, matrix);
  const host::Matching matching =
      host::within_memory(host::name_of(shifts.symmetry), rows.pattern.view(), [&] {
        return host::heaviest_matching(rows.pattern.view(), host::exponents_of(rows.values),
                                       host::matching_leeway, watch);
      });
  if (matching.unmatched_row) return matching.unmatched_row;
  const auto replace = [&](const Side& side, const std::vector<Index>& found) {
    const std::vector<int> narrow(found.begin(), found.end());
    backend.copy(side.shifts, narrow.data(), {std::ssize(narrow) * Index{sizeof(int)}}, Direction::to_device);
  };
  if (const std::optional<host::Shifts> found = matched_shifts(matching, shifts.symmetry)) {
    replace(shifts.rows, found->rows);
    replace(shifts.columns, found->columns);
  }
  return std::nullopt;
}

template <class S>
MatchedRows<S>::Layout::Layout(Backend& backend, host::Pattern reordered)
    : on_host(std::move(reordered)),
      pattern(backend, on_host),
      graph(backend, pattern.view()),
      origins(backend, pattern.view().rows),
      row_scales(backend, origins.size()),
      column_scales(backend, origins.size()),
      on_pattern(backend, pattern.view().entries),
      values(backend, graph.view().entries),
      mirror_values(backend, values.size()) {}

template <class S>
ScaledGraph<S> MatchedRows<S>::scale(Backend& backend, const GraphValues<S>& matrix,
                                     const FactorWatch& watch) {
  const Timed timed(backend, "scaling on the host");
  host::Rows<S> rows = nonzeros_on_host(backend, matrix);
  host::ScaledMatrix<S> scaled = host::within_memory(host::name_of(Symmetry::none), rows.pattern.view(), [&] {
    return host::scale_for_pivoting(rows.pattern.view(), std::move(rows.values), Symmetry::none, watch);
  });
  host::refuse_if_singular(Symmetry::none, scaled.empty_column, scaled.spare_row);

  // The host tests the diagonal and the pattern by the same rules, so it has reordered the rows.
  const bool is_new = !layout_ || layout_->on_host.offsets != scaled.pattern.offsets ||
                      layout_->on_host.columns != scaled.pattern.columns;
  const Layout& layout = is_new ? layout_.emplace(backend, std::move(scaled.pattern)) : *layout_;
  const GraphValues<S> reordered{layout.graph.view(), layout.values.data(), layout.mirror_values.data()};
  each_item(backend, reordered.graph.entries,
            LoadOntoGraph<S>{overwrite(backend, layout.on_pattern, scaled.values), reordered});
  return {.symmetry = Symmetry::none,
          .graph = reordered.graph,
          .values = reordered.values,
          .mirror_values = reordered.mirror_values,
          .row_scales = overwrite(backend, layout.row_scales, scaled.row_scales),
          .column_scales = overwrite(backend, layout.column_scales, scaled.column_scales),
          .origins = overwrite(backend, layout.origins, scaled.origins),
          .has_new_graph = is_new};
}

#define RV_INSTANTIATE(S)                                                                                \
  template bool is_nearly_symmetric(Backend&, const GraphValues<S>&);                                    \
  template std::optional<LocalIndex> find_matched_shifts(Backend&, const GraphValues<S>&, const Shifts&, \
                                                         const FactorWatch&);                            \
  template class MatchedRows<S>;
RV_FOR_EACH_WIDE(RV_INSTANTIATE)

}  // namespace resolvent::detail::analysis
