#include "factor/direct/device_analysis/tree/supernodes.hpp"

#include <utility>

#include "factor/direct/device_analysis/tree/column_borders.hpp"
#include "factor/direct/device_analysis/tree/device_tree.hpp"
#include "factor/direct/device_analysis/tree/elimination_tree.hpp"
#include "factor/direct/device_analysis/tree/siblings.hpp"
#include "factor/launch.hpp"

namespace resolvent::detail {

namespace analysis {
namespace {

/// Shares of the time of a whole GPU, on which hundreds of fronts run at once.
constexpr host::FrontCosts costs_on_a_gpu{.multiplication = 1e-4,
                                          .stored_entry = 0.02,
                                          .front = 6,
                                          .border_row = 0.05,
                                          .border_entry = 0.005,
                                          .level = 3e4};

/// A tree with a node for each column of L.
struct ColumnTree {
  Postorder postorder;
  Buffer<LocalIndex> borders;
};

ColumnTree column_tree(Backend& backend, const Pattern& graph, const LocalIndex* order) {
  EntryList lower = essential_entries(backend, graph, order);
  Postorder postorder(backend, elimination_parents(backend, lower, graph.rows));
  renumber(backend, postorder, lower);
  const Forest forest = postorder.forest();
  Buffer<LocalIndex> borders = column_borders(backend, forest, lower);
  if (adopt_siblings(backend, forest, borders.data())) borders = column_borders(backend, forest, lower);
  return {std::move(postorder), std::move(borders)};
}

/// Writes the run of each column, and then their number.
std::vector<host::FrontShape> find_runs(Backend& backend, const ColumnTree& tree, Index* runs) {
  const Timed timed(backend, "symbolic runs");
  const Forest forest = tree.postorder.forest();
  each_item(backend, forest.size, MarkEndsOfRuns{forest, tree.borders.data(), runs});
  exclusive_scan(backend, runs, forest.size);
  const Buffer<host::FrontShape> described(backend, read_back(backend, runs + forest.size));
  each_item(backend, forest.size, DescribeRuns{forest.parents, tree.borders.data(), runs, described.data()});
  std::vector<host::FrontShape> shapes = download(backend, described.data(), described.size());
  LocalIndex end = 0;
  for (host::FrontShape& shape : shapes) {
    shape.first_pivot = std::exchange(end, shape.pivots);
    shape.pivots -= shape.first_pivot;
  }
  return shapes;
}

Buffer<LocalIndex> amalgamate_runs(Backend& backend, std::vector<host::FrontShape>& fronts) {
  const Timed timed(backend, "symbolic amalgamation");
  return upload(backend, host::amalgamate(fronts, costs_on_a_gpu));
}

}  // namespace
}  // namespace analysis

DeviceSupernodes find_supernodes(Backend& backend, const Pattern& graph, const LocalIndex* order,
                                 const bool* comes_last, const LocalIndex* partners) {
  using namespace analysis;
  const Index n = graph.rows;
  if (n == 0) return {};
  const Timed timed(backend, "symbolic supernodes");
  const ColumnTree tree = column_tree(backend, graph, order);
  const Buffer<Index> unknowns(backend, n);
  each_item(backend, n, PlaceUnknowns{order, tree.postorder.places.data(), unknowns.data()});
  if (partners != nullptr)
    each_item(backend, n,
              WidenPartners{tree.postorder.parents.data(), unknowns.data(), partners, tree.borders.data()});

  const Buffer<Index> keys(backend, n + 1);
  DeviceSupernodes found{find_runs(backend, tree, keys.data()), {backend, n}, {backend, n}};
  const Buffer<LocalIndex> fronts_of_runs = amalgamate_runs(backend, found.fronts);
  each_item(backend, n, KeyByFront{fronts_of_runs.data(), unknowns.data(), comes_last, keys.data()});
  sort_by_key(backend, keys.data(), unknowns.data(), n, 2 * std::ssize(found.fronts));
  each_item(backend, n, RecordOrder{unknowns.data(), found.order.data(), found.steps.data()});
  return found;
}

}  // namespace resolvent::detail
