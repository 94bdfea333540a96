#include "factor/direct/analysis/tree/supernodes.hpp"

#include <utility>

#include "factor/direct/analysis/tree/assembly_tree.hpp"
#include "factor/direct/analysis/tree/column_borders.hpp"
#include "factor/direct/analysis/tree/elimination_tree.hpp"
#include "factor/direct/analysis/tree/siblings.hpp"
#include "factor/launch.hpp"
#include "ordering/on_host.hpp"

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

/// Writes the run of each column, and then their number.
std::vector<host::FrontShape> find_runs(Backend& backend, const ColumnTree& tree, Index* runs) {
  const Timed timed(backend, "symbolic runs");
  const Forest forest{tree.parents.size(), tree.parents.data(), tree.firsts.data()};
  const int most_zeros =
      backend.is_accelerator() ? MarkEndsOfRuns::zeros_on_a_gpu : MarkEndsOfRuns::zeros_on_a_core;
  each_item(backend, forest.size, MarkEndsOfRuns{forest, tree.borders.data(), most_zeros, runs});
  exclusive_scan(backend, runs, forest.size);
  const Buffer<host::FrontShape> described(backend, read_back(backend, runs + forest.size));
  each_item(backend, forest.size, DescribeRuns{forest.parents, tree.borders.data(), runs, described.data()});
  std::vector<host::FrontShape> shapes = downloaded(backend, described.data(), described.size());
  LocalIndex end = 0;
  for (host::FrontShape& shape : shapes) {
    shape.first_pivot = std::exchange(end, shape.pivots);
    shape.pivots -= shape.first_pivot;
  }
  return shapes;
}

Buffer<LocalIndex> amalgamate_runs(Backend& backend, std::vector<host::FrontShape>& fronts) {
  const Timed timed(backend, "symbolic amalgamation");
  return uploaded(
      backend, host::amalgamate(fronts, backend.is_accelerator() ? costs_on_a_gpu : host::costs_on_a_core));
}

}  // namespace
}  // namespace analysis

RV_HOT ColumnTree::ColumnTree(Backend& backend, const host::EliminationTree& tree)
    : unknowns(uploaded(backend, std::vector<Index>(tree.order.begin(), tree.order.end()))),
      parents(uploaded(backend, tree.parents)) {
  std::vector<LocalIndex> own = host::subtree_sizes(tree.parents);
  for (LocalIndex column = 0; column < std::ssize(own); ++column) own[column] = column + 1 - own[column];
  firsts = uploaded(backend, own);
  std::ranges::transform(tree.counts, own.begin(), [](LocalIndex count) { return count - 1; });
  borders = uploaded(backend, own);
}

ColumnTree column_tree(Backend& backend, const Pattern& graph, const LocalIndex* order,
                       const FactorWatch& watch) {
  using namespace analysis;
  const Index n = graph.rows;
  if (n == 0) return {};
  const Timed timed(backend, "symbolic columns");
  if (!backend.is_accelerator())
    return {backend, host::elimination_tree(view_of(graph), {order, order + n}, Threads(backend), watch)};

  EntryList lower = essential_entries(backend, graph, order);
  Postorder postorder(backend, elimination_parents(backend, lower, n));
  renumber(backend, postorder, lower);
  const Forest forest = postorder.forest();
  ColumnTree tree;
  tree.borders = column_borders(backend, forest, lower);
  if (adopt_siblings(backend, forest, tree.borders.data()))
    tree.borders = column_borders(backend, forest, lower);
  tree.unknowns = {backend, n};
  each_item(backend, n, PlaceUnknowns{order, postorder.places.data(), tree.unknowns.data()});
  tree.parents = std::move(postorder.parents);
  tree.firsts = std::move(postorder.firsts);
  return tree;
}

Supernodes find_supernodes(Backend& backend, ColumnTree tree, const bool* comes_last,
                           const LocalIndex* partners) {
  using namespace analysis;
  const Buffer<Index> unknowns = std::move(tree.unknowns);
  const Index n = unknowns.size();
  if (n == 0) return {};
  const Timed timed(backend, "symbolic supernodes");
  if (partners != nullptr)
    each_item(backend, n, WidenPartners{tree.parents.data(), unknowns.data(), partners, tree.borders.data()});

  const Buffer<Index> keys(backend, n + 1);
  Supernodes found{find_runs(backend, tree, keys.data()), {backend, n}, {backend, n}};
  const Buffer<LocalIndex> fronts_of_runs = amalgamate_runs(backend, found.fronts);
  each_item(backend, n, KeyByFront{fronts_of_runs.data(), unknowns.data(), comes_last, keys.data()});
  sort_by_key(backend, keys.data(), unknowns.data(), n, 2 * std::ssize(found.fronts));
  each_item(backend, n, RecordOrder{unknowns.data(), found.order.data(), found.steps.data()});
  return found;
}

}  // namespace resolvent::detail
