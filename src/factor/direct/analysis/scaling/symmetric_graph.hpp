#pragma once

// The pattern of A + Aᵀ + I, and the way from A's values to it.

#include <optional>

#include "factor/direct/analysis/entries.hpp"
#include "factor/direct/analysis/keys.hpp"
#include "sparse/pattern/pattern_kernels.hpp"

namespace resolvent::detail::analysis {

/// Each row ascends and has its diagonal.
struct GraphView : Entries {
  const LocalIndex* mirror_places;  ///< Of each entry's mirror image, within its own row.
  Pattern matrix;                   ///< With ascending rows and no repeats.
  /// The given entries that add up to each of the matrix's, or null if they are the same. A diagonal's list
  /// ends in a no_entry.
  Origins origins;

  RV_KERNEL Index mirror_of(Index k) const { return offsets[columns[k]] + mirror_places[k]; }
  RV_KERNEL Index diagonal_of(Index row) const { return find_entry(*this, row, row); }

  /// The matrix's entry that lies here, or no_entry. It is no farther from its place than the row has gained.
  RV_KERNEL Index origin_of(LocalIndex row, Index k) const {
    if (columns == matrix.columns) return k;
    const Index end = matrix.offsets[row + 1];
    const Index latest = k - offsets[row] + matrix.offsets[row];
    const Index earliest = k - offsets[row + 1] + end;
    if (earliest == latest) return latest;
    const Index at = lower_bound(matrix.columns, std::max(earliest, matrix.offsets[row]),
                                 std::min(latest, end), columns[k]);
    return at < end && matrix.columns[at] == columns[k] ? at : no_entry;
  }

  template <class V>
  RV_KERNEL Wide<V> value_of(LocalIndex row, Index k, const V* given) const {
    const Index origin = origin_of(row, k);
    if (origin == no_entry) return {};
    if (origins.origins == nullptr) return widen(given[origin]);
    Wide<V> sum{};
    for (Index j = origins.begin(origin), end = origins.end(origin); j < end && origins[j] != no_entry; ++j)
      sum += widen(given[origins[j]]);
    return sum;
  }
};

class SymmetricGraph {
 public:
  /// The matrix's pattern must outlive it, and is shared if it has the form already. Blocks.
  SymmetricGraph(Backend& backend, const Pattern& matrix);

  GraphView view() const {
    return {tiled_->view(), mirror_places_.data(), matrix_, {starts_.data(), origins_.data()}};
  }

 private:
  void sort_matrix(Backend& backend);
  /// Returns the number of mirror images and of diagonal entries that the pattern lacks.
  Index find_mirrors(Backend& backend);
  void add_lacking(Backend& backend, Index count);

  Pattern matrix_;
  Buffer<Index> sorted_offsets_;
  Buffer<LocalIndex> sorted_columns_;
  Buffer<Index> offsets_;
  Buffer<LocalIndex> columns_;
  Buffer<Index> starts_;
  Buffer<Index> origins_;
  Buffer<LocalIndex> mirror_places_;
  std::optional<TiledPattern> tiled_;
};

/// An entry of the lower triangle finds its mirror image, and writes the places of both.
struct FindMirrors {
  enum Count { with_mirror, on_diagonal };
  using Sum = Sums<Index, 2>;
  static constexpr LocalIndex no_place = -1;
  Pattern pattern;
  LocalIndex* places;

  RV_KERNEL void operator()(LocalIndex row, Index k, Sum& counts) const {
    const LocalIndex column = pattern.columns[k];
    if (column > row) return;
    const LocalIndex* other = pattern.columns + pattern.offsets[column];
    auto length = static_cast<LocalIndex>(pattern.offsets[column + 1] - pattern.offsets[column]);
    if (length == 0) return;
    // Each step of this search is a toss-up, so it has no branch.
    LocalIndex place = 0;
    for (; length > 1; length -= length / 2) place += other[place + length / 2] <= row ? length / 2 : 0;
    if (other[place] != row) return;
    places[k] = place;
    places[pattern.offsets[column] + place] = static_cast<LocalIndex>(k - pattern.offsets[row]);
    counts[with_mirror] += row == column ? 1 : 2;
    counts[on_diagonal] += row == column ? 1 : 0;
  }
};

/// The entries that a pattern lacks, in any order.
struct LackingList {
  Pattern pattern;
  EntryKeys packing;
  Index* keys;
  int* count;

  RV_KERNEL void add(Index row, Index column) const { keys[atomic_add(count, 1)] = packing(row, column); }
};

struct ListLackingMirrors : LackingList {
  const LocalIndex* places;

  RV_KERNEL void operator()(LocalIndex row, Index k) const {
    if (places[k] == FindMirrors::no_place) add(pattern.columns[k], row);
  }
};

struct ListLackingDiagonals : LackingList {
  RV_KERNEL void operator()(Index row) const {
    if (find_entry(pattern, row, row) == no_entry) add(row, row);
  }
};

/// Merges a pattern with the sorted keys of some more entries. An entry's position is the sum of those that
/// are before it in the two.
struct Merge {
  Pattern pattern;
  EntryKeys packing;
  const Index* keys;
  Index count;
  Index* offsets;
  LocalIndex* columns;
};

struct MergeOffsetsAndKeys : Merge {
  RV_KERNEL void operator()(Index i) const {
    if (i <= pattern.rows) offsets[i] = pattern.offsets[i] + lower_bound(keys, 0, count, packing(i, 0));
    if (i >= count) return;
    const LocalIndex row = packing.row(keys[i]);
    const LocalIndex column = packing.column(keys[i]);
    columns[i + lower_bound(pattern.columns, pattern.offsets[row], pattern.offsets[row + 1], column)] =
        column;
  }
};

struct MergeEntries : Merge {
  RV_KERNEL void operator()(LocalIndex row, Index k) const {
    const Index first = offsets[row] - pattern.offsets[row];
    const Index end = offsets[row + 1] - pattern.offsets[row + 1];
    columns[k + lower_bound(keys, first, end, packing(row, pattern.columns[k]))] = pattern.columns[k];
  }
};

struct ListEntryKeys {
  Pattern matrix;
  EntryKeys packing;
  Index* keys;
  Index* origins;

  RV_KERNEL void operator()(LocalIndex row, Index k) const {
    keys[k] = packing(row, matrix.columns[k]);
    origins[k] = k;
  }
};

struct ListDiagonalKeys {
  EntryKeys packing;
  Index* keys;
  Index* origins;

  RV_KERNEL void operator()(Index i) const {
    keys[i] = packing(i, i);
    origins[i] = no_entry;
  }
};

struct MarkDistinct {
  const Index* keys;
  Index* marks;

  RV_KERNEL void operator()(Index i) const { marks[i] = MarkFirsts{keys}(i); }
};

/// It runs one past the last key. Every row has a key.
struct ListDistinct {
  EntryKeys packing;
  Index rows;
  Index count;
  const Index* keys;
  const Index* positions;
  Index* offsets;
  LocalIndex* columns;
  Index* starts;

  RV_KERNEL void operator()(Index i) const {
    const Index k = positions[i];
    if (i == count) {
      offsets[rows] = k;
      starts[k] = i;
    } else if (positions[i + 1] != k) {
      const LocalIndex row = packing.row(keys[i]);
      if (i == 0 || packing.row(keys[i - 1]) != row) offsets[row] = k;
      columns[k] = packing.column(keys[i]);
      starts[k] = i;
    }
  }
};

}  // namespace resolvent::detail::analysis
