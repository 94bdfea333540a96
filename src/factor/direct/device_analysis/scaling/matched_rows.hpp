#pragma once

// Puts the rows in the order of a matching. LU does so if the diagonal is weak and the pattern far from
// symmetric. Zeros are left out, since away from the diagonal they would cause fill like any other entry.

#include "factor/direct/device_analysis/scaling/matching.hpp"

namespace resolvent::detail::analysis {

/// Of the entries that are not zero. Blocks.
template <class S>
bool is_nearly_symmetric(Backend& backend, const GraphValues<S>& matrix);

template <class S>
class MatchedRows {
 public:
  /// Takes up the values, and returns whether their graph differs from the last. Only then does it allocate.
  /// Blocks.
  bool load(Backend& backend, const GraphValues<S>& given, const MatchingView& matching);

  GraphValues<S> matrix() const {
    return {layout_->graph.view(), layout_->values.data(), layout_->mirror_values.data()};
  }

 private:
  /// All that depends on the order of the rows.
  struct Layout {
    /// The entries are sorted.
    Layout(Backend& backend, Index rows, const EntryList& entries);

    Buffer<Index> offsets;
    Buffer<LocalIndex> columns;
    SymmetricGraph graph;
    Buffer<S> values;
    Buffer<S> mirror_values;
  };

  std::optional<Layout> layout_;
};

template <class S>
struct CountMirrored {
  enum Count { couplings, with_mirror };
  using Sum = Sums<Index, 2>;
  GraphValues<S> matrix;

  RV_KERNEL void operator()(Index k, Sum& counts) const {
    if (matrix.values[k] == S{} || matrix.graph.mirror_of(k) == k) return;
    ++counts[couplings];
    counts[with_mirror] += matrix.mirror_values[k] == S{} ? 0 : 1;
  }
};

/// Counts the entries that are not zero, and those of them that a reordered pattern has.
template <class S>
struct CountPlaced {
  enum Count { nonzeros, placed };
  using Sum = Sums<Index, 2>;
  GraphValues<S> matrix;
  const LocalIndex* places;
  Pattern reordered;

  RV_KERNEL void operator()(Index k, Sum& counts) const {
    if (matrix.values[k] == S{}) return;
    ++counts[nonzeros];
    counts[placed] +=
        find_entry(reordered, places[matrix.graph.row_of(k)], matrix.graph.columns[k]) != no_entry ? 1 : 0;
  }
};

/// A rule of select_entries.
template <class S>
struct MovedNonzeros {
  const S* values;
  const LocalIndex* places;
  EntryKeys packing;

  RV_KERNEL bool selects(LocalIndex /*row*/, LocalIndex /*column*/, Index k) const {
    return values[k] != S{};
  }
  RV_KERNEL Index key(LocalIndex row, LocalIndex column) const { return packing(places[row], column); }
};

struct UnpackEntries {
  EntryKeys packing;
  const Index* keys;
  Index rows;
  Index entries;
  Index* offsets;
  LocalIndex* columns;

  RV_KERNEL void operator()(Index i) const {
    if (i <= rows) offsets[i] = lower_bound(keys, 0, entries, packing(i, 0));
    if (i < entries) columns[i] = packing.column(keys[i]);
  }
};

template <class S>
struct GatherRows {
  GraphValues<S> matrix;
  const LocalIndex* origins;
  GraphValues<S> reordered;

  RV_KERNEL void operator()(Index k) const {
    const GraphView& graph = reordered.graph;
    const Index origin = find_entry(matrix.graph, origins[graph.row_of(k)], graph.columns[k]);
    reordered.mirror_values[graph.mirror_of(k)] = reordered.values[k] =
        origin != no_entry ? matrix.values[origin] : S{};
  }
};

}  // namespace resolvent::detail::analysis
