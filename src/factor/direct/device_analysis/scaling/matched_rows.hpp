#pragma once

// What takes a heaviest matching, which the host finds: the order of the rows for LU, if the diagonal is weak
// and the pattern far from symmetric; and the scales, where the device's own are not fit for pivoting.

#include "factor/direct/device_analysis/scaling/device_scaling.hpp"
#include "factor/direct/device_analysis/scaling/shifts.hpp"
#include "factor/factor_pattern.hpp"

namespace resolvent::detail::analysis {

/// Of the entries that are not zero. Blocks.
template <class S>
bool is_nearly_symmetric(Backend& backend, const GraphValues<S>& matrix);

/// Replaces the shifts, or returns a row that no matching has. The values are not yet scaled. Blocks.
template <class S>
std::optional<LocalIndex> find_matched_shifts(Backend& backend, const GraphValues<S>& matrix,
                                              const Shifts& shifts, const FactorWatch& watch);

template <class S>
class MatchedRows {
 public:
  /// The values are not yet scaled. The result is good until the next call, and `has_new_graph` compares it
  /// with the last one. Throws FactorisationError if there is no perfect matching. Blocks.
  ScaledGraph<S> scale(Backend& backend, const GraphValues<S>& matrix, const FactorWatch& watch);

 private:
  /// All that depends on the order of the rows.
  struct Layout {
    Layout(Backend& backend, host::Pattern reordered);

    host::Pattern on_host;
    FactorPattern pattern;
    SymmetricGraph graph;
    Buffer<LocalIndex> origins;
    Buffer<double> row_scales;
    Buffer<double> column_scales;
    Buffer<S> on_pattern;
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

}  // namespace resolvent::detail::analysis
