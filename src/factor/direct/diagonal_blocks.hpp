#pragma once

// A reducible matrix, split into the diagonal blocks that are factored and the couplings between them, which
// a solve only multiplies by.

#include <algorithm>
#include <optional>

#include "factor/direct/front_shapes.hpp"

namespace resolvent::detail::host {

struct CouplingEntry {
  Index position;
  LocalIndex row;
  LocalIndex column;
};

/// Positions are those of the whole matrix's entries.
struct DiagonalBlocks {
  Pattern pattern;
  std::vector<Index> positions;
  std::vector<LocalIndex> stages;    ///< Of each unknown. A block depends only on those of earlier stages.
  ByFront<CouplingEntry> couplings;  ///< By the stages of their rows.
  std::vector<Index> zeros;          ///< The other entries.

  Index stage_count() const { return std::ssize(couplings.offsets) - 1; }

  template <class S>
  bool suit(const S* values) const {
    return std::ranges::all_of(zeros, [&](Index k) { return values[k] == S{}; });
  }

  /// Each block is one tree of the forest. This puts them in the order of their stages.
  EliminationTree by_stages(const EliminationTree& forest) const;
};

/// Nothing, if the blocks would hold nearly all the entries.
std::optional<DiagonalBlocks> split_off_couplings(PatternView pattern, std::span<const char> is_nonzero,
                                                  const FactorWatch& watch);

template <class S>
std::optional<DiagonalBlocks> find_diagonal_blocks(PatternView pattern, const S* values,
                                                   const FactorWatch& watch) {
  std::vector<char> is_nonzero(pattern.columns.size());
  std::transform(values, values + is_nonzero.size(), is_nonzero.begin(),
                 [](S value) { return value != S{}; });
  return split_off_couplings(pattern, is_nonzero, watch);
}

}  // namespace resolvent::detail::host
