#pragma once

// What the host's orderings and factorisations take and give. All of it is in the matrix's own numbering: an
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

/// P A ≈ (D + L) D⁻¹ (D + U), stored as the one matrix D + L + U. Entry (i, j) belongs to L if j is
/// eliminated before i, and to U if after.
template <class T>
struct Factors {
  Pattern pattern;
  std::vector<T> values;
  Order order;
  std::vector<LocalIndex> pivot_rows;  ///< Row i of P A is row pivot_rows[i] of A. Empty if P = I.
};

}  // namespace resolvent::detail::host
