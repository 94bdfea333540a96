#pragma once

#include "core/atomics.hpp"
#include "core/launch.hpp"
#include "sparse/csr.hpp"

namespace resolvent::detail {

struct TallyColumns {
  Pattern pattern;
  Index stride;
  Index longest_sparse;
  int* lengths;

  RV_KERNEL void operator()(Index sample) const {
    const Index row = sample * stride;
    if (pattern.length(row) > longest_sparse) return;
    for (Index k = pattern.begin(row), end = pattern.end(row); k < end; ++k)
      atomic_tally(lengths + pattern.columns[k], 1);
  }
};

/// Each column's entries in every `stride`th row. Dense rows are left out, since one would hold up its warp.
inline Buffer<int> column_lengths(Backend& backend, const Pattern& pattern, Index longest_sparse,
                                  Index stride = 1) {
  Buffer<int> lengths(backend, pattern.cols);
  lengths.zero();
  for_each(backend, ceil_div(pattern.rows, stride),
           TallyColumns{pattern, stride, longest_sparse, lengths.data()});
  return lengths;
}

}  // namespace resolvent::detail
