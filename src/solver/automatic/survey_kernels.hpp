#pragma once

#include "core/atomics.hpp"
#include "core/in_turn.hpp"
#include "sparse/csr.hpp"

namespace resolvent::detail {

/// Counts from each row's length and diagonal entry, and from the first entries of every `stride`th row.
template <class V>
struct SurveyRows {
  static constexpr int occupancy = 2;
  static constexpr Index entries_read = 256;
  static constexpr double least_row_sum = 1e-8;
  enum Total {
    squared_lengths,
    positive,
    negative,
    zero,
    sampled,
    weak,
    negative_minors,
    measured,  ///< The sampled rows that were read whole, and have a diagonal entry. The rest are sums over
               ///< these.
    off_diagonal_sum,
    off_diagonal_squares,
    row_sum,
    log_of_row_sum,
    negative_sums,
    unbalanced,
    count
  };
  using Sum = Sums<double, count>;

  Csr<V> matrix;
  const V* diagonal;  ///< Null if the matrix is not square.
  int stride;

  RV_KERNEL void operator()(Index row, Sum& totals) const {
    const auto length = static_cast<double>(matrix.length(row));
    totals[squared_lengths] += length * length;
    if (diagonal == nullptr) return;
    const V own = diagonal[row];
    const bool is_real = std::abs(imag(own)) <= 16 * epsilon<V> * std::abs(real(own));
    totals[positive] += is_real && real(own) > 0 ? 1 : 0;
    totals[negative] += is_real && real(own) < 0 ? 1 : 0;
    totals[zero] += own == V{} ? 1 : 0;
    if (static_cast<int>(row) % stride == 0) sample(row, widen(own), totals);
  }

  /// A row is weak only if it stays so when A is scaled symmetrically to a unit diagonal.
  RV_KERNEL void sample(Index row, Wide<V> entry, Sum& totals) const {
    constexpr double far = 8;
    const double own = modulus(entry);
    totals[sampled] += 1;
    totals[weak] += own == 0 ? 1 : 0;
    if (own == 0) return;
    double plain = 0;
    double balanced = 0;
    double squares = 0;
    Wide<V> sum = entry;
    const double root = std::sqrt(own);
    const Index first = matrix.begin(row);
    for (Index k = first, end = std::min(matrix.end(row), first + entries_read); k < end; ++k) {
      const Wide<V> value = widen(matrix.values[k]);
      const double other = modulus(widen(diagonal[matrix.columns[k]]));
      if (matrix.columns[k] == row || other == 0) continue;
      const double coupling = modulus(value) / (root * std::sqrt(other));
      sum += value;
      plain += modulus(value);
      balanced += coupling;
      squares += coupling * coupling;
      totals[negative_minors] += coupling > 1.001 ? 1 : 0;
    }
    const double spread = std::min(plain / own, balanced);
    totals[weak] += spread > far ? 1 : 0;
    const double relative_sum = real(sum / entry);
    if (matrix.length(row) > entries_read || !is_finite(relative_sum + squares)) return;
    totals[measured] += 1;
    totals[off_diagonal_sum] += std::min(spread, 2 * far);
    totals[off_diagonal_squares] += std::min(squares, far / 2);
    totals[row_sum] += std::max(relative_sum, -1.0);
    totals[log_of_row_sum] += std::log(std::min(std::max(relative_sum, 0.0) + least_row_sum, 1.0));
    totals[negative_sums] += relative_sum < -64 * epsilon<V> ? 1 : 0;
    totals[unbalanced] += spread > 1.05 && std::abs(relative_sum) > 0.01 ? 1 : 0;
  }
};

/// One level of a breadth-first search, with 2^lane_bits threads for each row of the frontier. The order of a
/// frontier varies from run to run, but not its rows. One that overflows is counted, and ends the search.
struct ExpandFrontier {
  Pattern graph;
  Index longest_row;  ///< A longer one is a hub, through which no path goes.
  int lane_bits;
  int capacity;
  int seed;             ///< The frontier of level 0, which has no list.
  const int* frontier;  ///< Null on level 0.
  int* next;
  int* counts;  ///< Of this frontier and the next.
  int* is_seen;

  RV_KERNEL void operator()(Index thread) const {
    const Index place = thread >> lane_bits;
    const int lanes = 1 << lane_bits;
    if (frontier == nullptr ? place > 0 : place >= counts[0] || counts[0] > capacity) return;
    const int row = frontier != nullptr ? frontier[place] : seed;
    if (graph.length(row) > longest_row) return;
    for (Index k = graph.begin(row) + (thread & (lanes - 1)), end = graph.end(row); k < end; k += lanes) {
      const int column = graph.columns[k];
      if (column == seed || load_published(is_seen + column) != 0) continue;
      if (atomic_exchange_if(is_seen + column, 0, 1) != 0) continue;
      if (const int at = atomic_add(counts + 1, 1); at < capacity) next[at] = column;
    }
  }
};

}  // namespace resolvent::detail
