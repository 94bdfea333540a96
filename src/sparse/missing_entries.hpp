#pragma once

// The errors of a change in place that would have to add to the pattern.

#include <fmt/core.h>

#include <algorithm>

#include "sparse/patterns.hpp"

namespace resolvent::detail {

[[noreturn]] inline void refuse_missing_diagonal(const char* operation, Index row) {
  throw InputError(fmt::format("{}: row {} has no diagonal entry in the pattern", operation, row));
}

/// For an entry of the union of two patterns, whose rows and columns may be a part of the user's.
template <class GlobalColumn = std::identity>
[[noreturn]] void refuse_entry_of_x(const MappedPattern& both, Index entry, Index first_row = 0,
                                    GlobalColumn global_column = {}) {
  const auto offsets = both.offsets.host_read();
  const Index row = first_row + (std::ranges::upper_bound(offsets, entry) - offsets.begin() - 1);
  const Index col = global_column(both.columns.host_read()[entry]);
  throw InputError(fmt::format(
      "axpy: X has the entry ({}, {}), which is not in this matrix's pattern; add() makes a new one", row,
      col));
}

}  // namespace resolvent::detail
