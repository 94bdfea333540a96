#include "factor/direct/analysis/tree/borders.hpp"

#include <numeric>

#include "factor/direct/analysis/entries.hpp"
#include "factor/direct/analysis/tree/assembly_tree.hpp"
#include "factor/direct/host/subtrees.hpp"
#include "factor/launch.hpp"
#include "ordering/on_host.hpp"

namespace resolvent::detail {

namespace analysis {
namespace {

/// The table's arrays share one buffer, so that they take one copy.
FrontTable upload_table(Backend& backend, const std::vector<host::FrontShape>& fronts,
                        Buffer<LocalIndex>& memory) {
  constexpr Index arrays = 5;
  const Index size = std::ssize(fronts);
  const Index pitch = size + 1;
  std::vector<LocalIndex> all(arrays * pitch);
  LocalIndex* first_pivots = all.data();
  LocalIndex* parents = first_pivots + pitch;
  LocalIndex* depths = parents + pitch;
  LocalIndex* by_depth = depths + pitch;
  LocalIndex* depth_starts = by_depth + pitch;

  first_pivots[size] = fronts.back().first_pivot + fronts.back().pivots;
  for (Index front = size - 1; front >= 0; --front) {
    first_pivots[front] = fronts[front].first_pivot;
    parents[front] = fronts[front].parent;
    depths[front] = parents[front] == host::no_parent ? 0 : depths[parents[front]] + 1;
    ++depth_starts[depths[front]];
  }
  std::partial_sum(depth_starts, depth_starts + pitch, depth_starts);
  for (Index front = size - 1; front >= 0; --front)
    by_depth[--depth_starts[depths[front]]] = static_cast<LocalIndex>(front);

  memory = uploaded(backend, all);
  const auto copy_of = [&](const LocalIndex* array) { return memory.data() + (array - all.data()); };
  return {size,
          copy_of(first_pivots),
          copy_of(parents),
          copy_of(depths),
          copy_of(by_depth),
          copy_of(depth_starts)};
}

/// Writes a front and a row for each place in a border, with the rows ascending.
void list_row_subtrees(Backend& backend, const Pattern& graph, const Supernodes& supernodes,
                       const FrontTable& fronts, const Buffer<Index>& listed_fronts,
                       const Buffer<Index>& listed_rows) {
  const Timed timed(backend, "symbolic row subtrees");
  const LocalIndex* order = supernodes.order.data();
  const Buffer<LocalIndex> owners(backend, graph.rows);
  each_item(backend, graph.rows, FindOwners{fronts, order, owners.data()});
  const EntryKeys packing(graph.rows, fronts.size);
  const TiledPattern tiled(backend, graph);
  const EntryList couplings{
      packing, select_entries(backend, tiled.view(),
                              CoupledFront{graph, supernodes.steps.data(), owners.data(), packing})};
  couplings.sort(backend);

  const AncestorTable ancestors(backend, fronts.parents, fronts.size);
  const RowSubtrees paths{packing, couplings.keys.data(), ancestors.view()};
  const Buffer<Index> starts(backend, couplings.size() + 1);
  each_item(backend, couplings.size(),
            MeasurePaths{paths, order, owners.data(), fronts.depths, starts.data()});
  exclusive_scan(backend, starts.data(), couplings.size());
  each_item(
      backend, listed_rows.size(),
      ListPaths{paths, couplings.size(), starts.data(), fronts, listed_fronts.data(), listed_rows.data()});
}

}  // namespace
}  // namespace analysis

AssemblyTree::AssemblyTree(Backend& backend, const Pattern& graph, Supernodes supernodes,
                           const FactorWatch& watch)
    : Supernodes(std::move(supernodes)), border_offsets(fronts.size() + 1) {
  using namespace analysis;
  const Timed timed(backend, "symbolic borders");
  for (std::size_t front = 0; front < fronts.size(); ++front)
    border_offsets[front + 1] = border_offsets[front] + fronts[front].border;
  const Index total = border_offsets.back();
  if (total == 0) return;
  borders = Buffer<LocalIndex>(backend, total);
  places_in_parent = Buffer<LocalIndex>(backend, total);
  if (!backend.is_accelerator()) {
    host::list_borders(view_of(graph), *this, Threads(backend), watch);
    return;
  }

  Buffer<LocalIndex> table_memory;
  const FrontTable table = upload_table(backend, fronts, table_memory);
  const Buffer<Index> device_offsets = uploaded(backend, border_offsets);
  const Buffer<Index> listed_fronts(backend, total);
  const Buffer<Index> listed_rows(backend, total);
  list_row_subtrees(backend, graph, *this, table, listed_fronts, listed_rows);
  sort_by_key(backend, listed_fronts.data(), listed_rows.data(), total, table.size);

  each_item(backend, total,
            PlaceInParents{table, device_offsets.data(), listed_fronts.data(), listed_rows.data(),
                           borders.data(), places_in_parent.data()});
}

}  // namespace resolvent::detail
