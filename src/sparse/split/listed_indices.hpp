#pragma once

// The ranks' lists of a matrix's rows or columns, as their owners see them. No rank holds all the lists.
// All calls are collective, and throw InputError for an index out of range. `what` is "row" or "column".

#include "distributed/halo_plan.hpp"
#include "resolvent/index_list.hpp"

namespace resolvent::detail {

/// Of the indices that any rank lists, this rank's own, by their local numbers and each once.
std::vector<Index> own_listed(const char* operation, const char* what, const RowLayout& owners,
                              const IndexList& list);

/// The place of each index in the lists of all ranks, which count as one in the order of the ranks.
class ListedPlaces {
 public:
  static constexpr Index unlisted = -1;

  /// Also throws InputError for an index that is listed twice.
  ListedPlaces(const char* operation, const char* what, const RowLayout& owners, const IndexList& list);

  /// That of the places.
  const RowLayout& layout() const { return layout_; }
  /// Those of this rank's own indices, and then of the ghosts.
  std::vector<Index> of(const Ghosts& ghosts) const;

 private:
  RowLayout layout_;
  std::vector<Index> own_;
};

}  // namespace resolvent::detail
