#pragma once

// Packs the factors, the contributions and the work of all the fronts into one array. The factors fill it
// from its start, and the rest lies where later factors will go.

#include <span>
#include <vector>

#include "resolvent/types.hpp"

namespace resolvent::detail {

/// The sums over all the fronts before one, which are numbered breadth first from the roots.
struct FrontTotals {
  Index factors = 0;
  Index work = 0;
  Index contributions = 0;
  LocalIndex first_child = 0;
};

/// Fronts of one level that are assembled together. Later ones may then overwrite their children's
/// contributions.
struct BatchLayout {
  LocalIndex first = 0;
  LocalIndex end = 0;
  Index end_of_factors = 0;  ///< Its factors, and all earlier ones, must lie before this.
  Index start_of_work = 0;
  Index room_for_work = 0;
};

/// The contributions of some consecutive fronts, which lie one after another.
struct ContributionRun {
  LocalIndex first;
  LocalIndex end;
  Index start;
};

struct ArenaLayout {
  Index size = 0;
  Index end_of_factors = 0;
  std::vector<BatchLayout> batches;  ///< Their fronts ascend, so the last is assembled first.
  std::vector<ContributionRun> contributions;
};

/// `totals` has one more entry than there are fronts. The rooms of the factors and the work are larger than
/// their totals by the share `spare`, and start on multiples of the alignment.
ArenaLayout lay_out_arena(std::span<const FrontTotals> totals, double spare, Index alignment);

}  // namespace resolvent::detail
