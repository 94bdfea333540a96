#include "ordering/column_counts.hpp"

#include "ordering/pivoting.hpp"

namespace resolvent::detail::host {
namespace {

/// Row k of L is the union of the tree's paths to k from `start(j)`, for each j in the kth unknown's row of
/// the graph.
template <class Start>
ColumnCounts count_row_subtrees(PatternView graph, const Order& order, Start start, double limit) {
  const Index size = graph.rows();
  std::vector<LocalIndex> parents(size, -1);
  std::vector<LocalIndex> last_visits(size, -1);
  std::vector<LocalIndex> lengths(size, 1);
  Index entries = size;
  for (LocalIndex step = 0; step < size && static_cast<double>(entries) <= limit; ++step) {
    for (const LocalIndex neighbour : columns_of(graph, order[step])) {
      for (LocalIndex at = start(neighbour); at < step && last_visits[at] != step; at = parents[at]) {
        last_visits[at] = step;
        if (parents[at] < 0) parents[at] = step;
        ++lengths[at];
        ++entries;
      }
    }
  }
  ColumnCounts counts{static_cast<double>(entries)};
  for (const double length : lengths) counts.squares += length * length;
  return counts;
}

}  // namespace

ColumnCounts count_symmetric_fill(PatternView pattern, const Order& order, double limit) {
  const std::vector<LocalIndex> steps = steps_of(order, pattern.rows());
  return count_row_subtrees(
      symmetrised(pattern).view(), order, [&](LocalIndex column) { return steps[column]; }, limit);
}

/// A row of A is a clique of AᵀA. Joining its first column to the others gives the same fill.
ColumnCounts count_pivoted_fill(PatternView pattern, const Order& order, double limit) {
  const std::vector<LocalIndex> steps = steps_of(order, pattern.rows());
  std::vector<LocalIndex> firsts(pattern.rows(), std::numeric_limits<LocalIndex>::max());
  for_each_entry(pattern, [&](Index row, Index column, Index) {
    if (!is_dense_row(pattern, row)) firsts[row] = std::min(firsts[row], steps[column]);
  });
  return count_row_subtrees(
      transposed(pattern).view(), order, [&](LocalIndex row) { return firsts[row]; }, limit);
}

}  // namespace resolvent::detail::host
