#pragma once

// Patterns and orders: what all the orderings and factorisations do with them.

#include <algorithm>
#include <numeric>
#include <utility>

#include "ordering/pattern.hpp"

namespace resolvent::detail::host {

/// `visit(row, column, position)` for each entry, row by row.
template <class Visit>
void for_each_entry(PatternView pattern, Visit visit) {
  for (LocalIndex row = 0; row < pattern.rows(); ++row) {
    for (Index k = pattern.offsets[row]; k < pattern.offsets[row + 1]; ++k) visit(row, pattern.columns[k], k);
  }
}

inline std::span<const LocalIndex> columns_of(PatternView pattern, Index row) {
  return pattern.columns.subspan(pattern.offsets[row], pattern.offsets[row + 1] - pattern.offsets[row]);
}

Pattern transposed(PatternView pattern);

/// The pattern of A + Aᵀ.
Pattern symmetrised(PatternView pattern);

Order natural_order(Index rows);

/// The step at which each unknown is eliminated. Throws InputError unless the order names each once.
std::vector<LocalIndex> steps_of(const Order& order, Index rows);

template <class V>
struct Rows {
  Pattern pattern;
  std::vector<V> values;
};

/// Gathers entries that come in any order into a square matrix with ascending columns. `produce(emit)` is
/// called twice, and must call `emit(row, column, value)` once for each entry.
template <class V, class Produce>
Rows<V> gather_rows(Index rows, Produce produce) {
  std::vector<Index> offsets(rows + 1);
  produce([&](Index row, Index, const V&) { ++offsets[row + 1]; });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());

  std::vector<LocalIndex> columns(offsets.back());
  std::vector<V> values(offsets.back());
  std::vector<Index> ends = offsets;
  produce([&](Index row, Index column, const V& value) {
    columns[ends[row]] = static_cast<LocalIndex>(column);
    values[ends[row]++] = value;
  });

  std::vector<V> by_column(rows);
  for (Index row = 0; row < rows; ++row) {
    if (std::is_sorted(columns.begin() + offsets[row], columns.begin() + ends[row])) continue;
    for (Index k = offsets[row]; k < ends[row]; ++k) by_column[columns[k]] = values[k];
    std::sort(columns.begin() + offsets[row], columns.begin() + ends[row]);
    for (Index k = offsets[row]; k < ends[row]; ++k) values[k] = by_column[columns[k]];
  }
  return {{std::move(offsets), std::move(columns)}, std::move(values)};
}

}  // namespace resolvent::detail::host
