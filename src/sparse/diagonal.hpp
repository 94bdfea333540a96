#pragma once

#include "core/in_turn.hpp"
#include "sparse/for_each_row.hpp"

namespace resolvent::detail {

/// What the search for the diagonal can also tell of rows that couple to nothing, as Dirichlet conditions do.
struct LoneRows {
  /// The places of the flags: for a row that stores only its diagonal entry, and one that stores zeros too.
  enum Flag { bare, zeroed, count };

  int* flags = nullptr;
  /// For each row i, Σⱼ h(j) − h(i) over its entries, with a hash h. The sum over all rows is zero if each
  /// row is as long as its column, and almost surely not otherwise.
  std::uint32_t* imbalances = nullptr;
};

/// Rows may be unsorted or repeat a column, so all of a row is searched.
template <class V>
struct FindDiagonal {
  static constexpr int entries_per_lane = 8;

  struct Sum {
    V entry{};
    std::uint32_t hashes = 0;
    int couplings = 0;  ///< Among the entries beside the diagonal one.

    RV_KERNEL Sum& operator+=(const Sum& other) {
      entry += other.entry;
      hashes += other.hashes;
      couplings += other.couplings;
      return *this;
    }
  };

  Csr<V> matrix;
  V* diagonal;
  LoneRows lone;

  RV_KERNEL static std::uint32_t hash(Index index) {
    const std::uint32_t product = static_cast<std::uint32_t>(index) * 0x9E3779B1U;
    return product ^ product >> 15;
  }

  RV_KERNEL static bool skips(Index /*row*/) { return false; }
  RV_KERNEL LocalIndex load(Index /*row*/, Index k) const { return matrix.columns[k]; }
  RV_KERNEL void add(Index row, Index k, LocalIndex column, Sum& sum) const {
    sum.hashes += hash(column);
    if (column != row) return;
    const Index beside = k + 1 < matrix.offsets[row + 1] ? k + 1 : std::max(k - 1, matrix.offsets[row]);
    const V neighbour = matrix.values[beside];
    sum.entry += matrix.values[k];
    sum.couplings += matrix.columns[beside] != row && neighbour != V{} ? 1 : 0;
  }

  /// The entry beside the diagonal one nearly always spares the search, and shares its line of memory.
  RV_KERNEL void finish(Index row, const Sum& sum) const {
    diagonal[row] = sum.entry;
    if (lone.flags == nullptr) return;
    const Index begin = matrix.begin(row);
    const Index end = matrix.end(row);
    lone.imbalances[row] = sum.hashes - static_cast<std::uint32_t>(end - begin) * hash(row);
    if (sum.entry == V{} || sum.couplings > 0) return;
    for (Index k = begin; k < end; ++k) {
      if (matrix.columns[k] != row && matrix.values[k] != V{}) return;
    }
    publish(lone.flags + (end - begin == 1 ? LoneRows::bare : LoneRows::zeroed), 1);
  }
};

/// It waits on memory three times for each row, so it needs many warps.
template <class V>
inline constexpr int occupancy<ForEachWarp<FoldRows<FindDiagonal<V>>>> = sizeof(V) > 8 ? 4 : 5;

struct SumImbalances {
  using Sum = std::uint32_t;
  const std::uint32_t* imbalances;

  RV_KERNEL void operator()(Index row, Sum& sum) const { sum += imbalances[row]; }
};

/// Writes entry (i, i) for each i below the smaller dimension.
template <class V>
void extract_diagonal(Backend& backend, Csr<V> matrix, V* diagonal, LoneRows lone = {}) {
  matrix.rows = std::min(matrix.rows, matrix.cols);
  for_each_row_in_pieces(backend, matrix, FindDiagonal<V>{matrix, diagonal, lone});
}

}  // namespace resolvent::detail
