#pragma once

// The pattern of a sparse batch as its kernels read it, and the pass that checks a solution.

#include "batch/crew.hpp"
#include "batch/schedule.hpp"
#include "batch/systems.hpp"

namespace resolvent::detail::batch {

struct alignas(8) RowRange {
  int first;
  int last;
};

/// On an accelerator a warp's rows are interleaved, so that its threads read neighbouring places.
struct RowsView {
  int stride;
  const RowRange* ranges;
  const int* columns;
  const int* sources;  ///< For each place: where its entry is among a matrix's values.
  const int* mirrors;  ///< And where the transposed entry is, or no_source.

  /// `f(place)`
  template <class F>
  RV_KERNEL void along(int row, F f) const {
    const RowRange range = ranges[row];
    RV_UNROLL_BY_4
    for (int place = range.first; place < range.last; place += stride) f(place);
  }
};

template <class V>
RV_KERNEL Largest largest_entry(Crew& crew, int n, const Column<const V>& b) {
  return crew.total<Largest>(0, n, [&](int i, Largest& largest) { largest.add(size_of(widen(b[i]))); });
}

/// One system and its work vectors, which are pointers or are Interleaved.
template <class V, class Values, class Reals>
struct SparseSystem {
  const RowsView& rows;
  int n;
  const V* values;
  Values x;
  Values residual;
  Reals norms;
  Reals probe;

  /// Recomputes the residual from the user's values.
  RV_KERNEL Measures<V> measure(Crew& crew, const Column<const V>& b, double unit) const {
    crew.sync();
    return crew.total<Measures<V>>(0, n, [&](int i, Measures<V>& measures) {
      RowSums<Wide<V>> sums;
      sums.add_rhs(widen(b[i]));
      rows.along(i, [&](int place) {
        const int j = rows.columns[place];
        sums.add(widen(values[rows.sources[place]]), widen(x[j]), probe[j]);
      });
      residual[i] = V(sums.residual);
      measures.add_row(sums, b[i], norms[i], unit);
      measures.add_unknown(x[i], probe[i]);
    });
  }
};

}  // namespace resolvent::detail::batch
