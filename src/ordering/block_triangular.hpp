#pragma once

// The block triangular form of a matrix. Its diagonal blocks are the strong components of the matrix's
// directed graph, and are all that must be factored (Duff and Reid, ACM TOMS 4(2), 1978).

#include "operator/factor_watch.hpp"
#include "ordering/pattern.hpp"

namespace resolvent::detail::host {

/// Outside its own block, a row has nonzeros only in the columns of earlier stages.
struct BlockTriangularForm {
  std::vector<LocalIndex> blocks;  ///< Of each unknown.
  std::vector<LocalIndex> stages;  ///< Likewise. Each is as early as it can be.
  LocalIndex block_count = 0;
  LocalIndex stage_count = 0;
};

/// Only the entries that are flagged count.
BlockTriangularForm block_triangular_form(PatternView pattern, std::span<const char> is_nonzero,
                                          const FactorWatch& watch = {});

}  // namespace resolvent::detail::host
