#pragma once

#include <vector>

#include "factor/numeric_kernels.hpp"

namespace resolvent::detail {

/// What EliminateRows computes, to the same bits, on one thread of the CPU. A table of each column's place in
/// the current row stands for the searches.
template <class V>
RV_HOT void eliminate_serially(const Pattern& factors, const TriangleView& lower, const TriangleView& upper,
                               const SweepOrder& order, PivotRule<V> rule, V* values, V* pivots) {
  // An update that the pattern has no place for goes to a spare one, which saves a branch.
  constexpr LocalIndex spare = 0;
  std::vector<LocalIndex> places(factors.rows, spare);
  std::vector<V> work;
  for (Index step = 0; step < factors.rows; ++step) {
    const Index row = order.row_at(step);
    const Index start = factors.begin(row);
    const auto size = static_cast<LocalIndex>(factors.length(row));
    const LocalIndex* columns = factors.columns + start;
    if (std::ssize(work) <= size) work.resize(size + 1);
    for (LocalIndex j = 0; j < size; ++j) {
      places[columns[j]] = j + 1;
      work[j + 1] = values[start + j];
    }
    const V original = work[places[row]];

    for (Index entry = lower.begin(row), last = lower.end(row); entry < last; ++entry) {
      const Index k = lower.columns[entry];
      const V multiplier = work[places[k]] / pivots[k];
      // Searching a row far longer than this one keeps a dense row from making the cost quadratic.
      constexpr Index steps_of_a_search = 8;
      if (upper.length(k) <= steps_of_a_search * size) {
        for (Index u = upper.begin(k), end = upper.end(k); u < end; ++u)
          work[places[upper.columns[u]]] -= multiplier * values[upper.origins[u]];
        continue;
      }
      for (LocalIndex j = 0; j < size; ++j) {
        if (order.step_of(columns[j]) <= order.step_of(k)) continue;
        if (const Index source = find_entry(factors, k, columns[j]); source != no_entry)
          work[j + 1] -= multiplier * values[source];
      }
    }

    const V found = work[places[row]];
    for (LocalIndex j = 0; j < size; ++j) {
      places[columns[j]] = spare;
      values[start + j] = work[j + 1];
    }
    pivots[row] = rule.pivot(factors, values, row, found, original);
  }
}

}  // namespace resolvent::detail
