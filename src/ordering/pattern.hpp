#pragma once

// What the host's orderings take and give. All of it is in the matrix's own numbering: an
// ordering only says in which order the unknowns are eliminated.

#include <span>
#include <vector>

#include "resolvent/types.hpp"

namespace resolvent::detail::host {

/// A square pattern. Each row's columns ascend, do not repeat, and include the diagonal.
struct PatternView {
  std::span<const Index> offsets;
  std::span<const LocalIndex> columns;

  Index rows() const { return std::ssize(offsets) - 1; }
};

struct Pattern {
  std::vector<Index> offsets;
  std::vector<LocalIndex> columns;

  PatternView view() const { return {offsets, columns}; }
};

/// order[k] is the unknown that is eliminated kth.
using Order = std::vector<LocalIndex>;

}  // namespace resolvent::detail::host
