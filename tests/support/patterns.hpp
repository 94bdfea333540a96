#pragma once

// Sparsity patterns that between them take every path through the sparse kernels.

#include <functional>
#include <string>
#include <vector>

#include "resolvent/types.hpp"

namespace resolvent::testing {

struct HostPattern {
  Index cols = 0;
  std::vector<Index> offsets{0};
  std::vector<LocalIndex> columns;

  Index rows() const { return std::ssize(offsets) - 1; }
  Index entries() const { return std::ssize(columns); }

  /// `visit(row, position)` for each entry.
  void for_each_entry(const std::function<void(Index, Index)>& visit) const;
};

HostPattern from_rows(Index cols, const std::vector<std::vector<LocalIndex>>& rows);

/// The 5-point stencil on a grid of width × height points.
HostPattern stencil(int width, int height);

/// Rows of `shortest` to `longest` entries, within `reach` of the diagonal, unsorted and sometimes repeated.
HostPattern scattered(int rows, int cols, int shortest, int longest, int reach);

/// Each entry becomes a dense block.
HostPattern blocked(const HostPattern& pattern, int block_rows, int block_cols);

/// Gives one row this many consecutive columns, wrapping round.
HostPattern with_row_of_length(const HostPattern& pattern, Index row, Index length);

struct NamedPattern {
  std::string name;
  HostPattern pattern;
};

const std::vector<NamedPattern>& varied_patterns();

}  // namespace resolvent::testing
