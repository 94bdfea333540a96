#pragma once

#include "distributed/halo_plan.hpp"
#include "sparse/pattern/patterns.hpp"

namespace resolvent::detail {

/// The two blocks of a distributed matrix, as entries taken from rows in joined form.
struct BlockSelection {
  RowLayout rows;
  std::shared_ptr<const HaloPlan> plan;
  MappedPattern local;
  MappedPattern off_rank;
};

/// This rank's row i is the pattern's listed_rows[i]. The pattern's column j becomes the global column
/// targets[j], or is left out if that is negative. No target repeats, and all of this rank's own are there.
/// The ghosts ascend, and each has an entry. Collective.
BlockSelection select_blocks(const Pattern& pattern, const RowLayout& rows,
                             std::span<const Index> listed_rows, const RowLayout& cols,
                             const std::vector<Index>& targets);

}  // namespace resolvent::detail
