#pragma once

// The pattern of A + Aᵀ + I, and the way from A's values to it.

#include <optional>

#include "factor/direct/device_analysis/entries.hpp"
#include "factor/direct/device_analysis/keys.hpp"
#include "sparse/pattern/pattern_kernels.hpp"

namespace resolvent::detail::analysis {

/// Each row ascends and has its diagonal.
struct GraphView : Entries {
  const LocalIndex* mirror_places;  ///< Of each entry's mirror image, within its own row.
  Pattern matrix;
  /// The matrix's entries that add up to each, or null if its rows ascend. Each list is followed by a
  /// no_entry for each mirror image, and for the diagonal.
  Origins origins;

  RV_KERNEL Index mirror_of(Index k) const { return offsets[columns[k]] + mirror_places[k]; }
  RV_KERNEL Index diagonal_of(Index row) const { return find_entry(*this, row, row); }
  /// The first of the matrix's entries that lies here, or no_entry.
  RV_KERNEL Index origin_of(Index k) const {
    if (origins.origins != nullptr) return origins[origins.begin(k)];
    return columns == matrix.columns ? k : find_entry(matrix, row_of(k), columns[k]);
  }
  RV_KERNEL bool is_in_matrix(Index k) const { return origin_of(k) != no_entry; }

  template <class V>
  RV_KERNEL Wide<V> value_of(Index k, const V* matrix_values) const {
    if (origins.origins == nullptr) {
      const Index origin = origin_of(k);
      return origin != no_entry ? widen(matrix_values[origin]) : Wide<V>{};
    }
    Wide<V> sum{};
    for (Index j = origins.begin(k), end = origins.end(k); j < end && origins[j] != no_entry; ++j)
      sum += widen(matrix_values[origins[j]]);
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
  /// Returns whether the sorted pattern is symmetric, and has its diagonal.
  bool find_mirrors(Backend& backend);
  Pattern symmetrised(Backend& backend, const Entries& matrix);

  Pattern matrix_;
  Buffer<Index> offsets_;
  Buffer<LocalIndex> columns_;
  Buffer<Index> starts_;
  Buffer<Index> origins_;
  Buffer<LocalIndex> mirror_places_;
  std::optional<TiledPattern> tiled_;
};

struct FindMirrors {
  enum Count { with_mirror, on_diagonal };
  using Sum = Sums<Index, 2>;
  Entries pattern;
  LocalIndex* places;

  RV_KERNEL void operator()(Index k, Sum& counts) const {
    const LocalIndex row = pattern.row_of(k);
    const LocalIndex column = pattern.columns[k];
    const Index mirror = find_entry(pattern, column, row);
    if (mirror == no_entry) return;
    places[k] = static_cast<LocalIndex>(mirror - pattern.offsets[column]);
    ++counts[with_mirror];
    counts[on_diagonal] += row == column ? 1 : 0;
  }
};

/// Lists A, then Aᵀ, then I.
struct ListBothTriangles {
  Entries matrix;
  EntryKeys packing;
  Index* keys;
  Index* origins;

  RV_KERNEL void operator()(Index i) const {
    const Index count = matrix.entries;
    if (i < count) {
      const LocalIndex row = matrix.row_of(i);
      keys[i] = packing(row, matrix.columns[i]);
      keys[count + i] = packing(matrix.columns[i], row);
      origins[i] = i;
      origins[count + i] = no_entry;
    }
    if (i < matrix.rows) {
      keys[2 * count + i] = packing(i, i);
      origins[2 * count + i] = no_entry;
    }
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
