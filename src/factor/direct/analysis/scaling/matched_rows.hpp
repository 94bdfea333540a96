#pragma once

// Puts the rows in the order of a matching. LU does so if the diagonal is weak and the pattern far from
// symmetric. Zeros are left out, since away from the diagonal they would cause fill like any other entry.

#include "factor/direct/analysis/scaling/matching.hpp"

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
    Layout(Backend& backend, Buffer<Index> own_offsets, Buffer<LocalIndex> own_columns);

    Buffer<Index> offsets;
    Buffer<LocalIndex> columns;
    SymmetricGraph graph;
    Buffer<S> values;
    Buffer<S> mirror_values;
  };

  void lay_out(Backend& backend, const GraphValues<S>& given, const MatchingView& matching);

  std::optional<Layout> layout_;
};

template <class S>
struct CountMirrored {
  enum Count { couplings, with_mirror };
  using Sum = Sums<Index, 2>;
  GraphValues<S> matrix;

  RV_KERNEL void operator()(LocalIndex row, Index k, Sum& counts) const {
    if (matrix.values[k] == S{} || matrix.graph.columns[k] == row) return;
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

  RV_KERNEL void operator()(LocalIndex row, Index k, Sum& counts) const {
    if (matrix.values[k] == S{}) return;
    ++counts[nonzeros];
    counts[placed] += find_entry(reordered, places[row], matrix.graph.columns[k]) != no_entry ? 1 : 0;
  }
};

template <class S>
struct MarkNonzeros {
  const S* values;
  Index* marks;

  RV_KERNEL void operator()(Index k) const { marks[k] = values[k] != S{} ? 1 : 0; }
};

struct MovedRows {
  Pattern pattern;
  const Index* nonzeros_before;  ///< Each entry.
  const LocalIndex* places;
  Index* offsets;
};

struct CountMovedRows : MovedRows {
  RV_KERNEL void operator()(Index row) const {
    offsets[places[row]] = nonzeros_before[pattern.offsets[row + 1]] - nonzeros_before[pattern.offsets[row]];
  }
};

struct ListMovedRows : MovedRows {
  LocalIndex* columns;

  RV_KERNEL void operator()(LocalIndex row, Index k) const {
    if (nonzeros_before[k + 1] == nonzeros_before[k]) return;
    columns[offsets[places[row]] + nonzeros_before[k] - nonzeros_before[pattern.offsets[row]]] =
        pattern.columns[k];
  }
};

template <class S>
struct GatherRows {
  GraphValues<S> matrix;
  const LocalIndex* origins;
  GraphValues<S> reordered;

  RV_KERNEL void operator()(LocalIndex row, Index k) const {
    const GraphView& graph = reordered.graph;
    const Index origin = find_entry(matrix.graph, origins[row], graph.columns[k]);
    reordered.mirror_values[graph.mirror_of(k)] = reordered.values[k] =
        origin != no_entry ? matrix.values[origin] : S{};
  }
};

}  // namespace resolvent::detail::analysis
