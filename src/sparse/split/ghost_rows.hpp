#pragma once

#include "sparse/split/joined_rows.hpp"

namespace resolvent::detail {

/// A rank's rows of a matrix B in joined form, followed by copies of other ranks' rows. With the rows that a
/// matrix A has for ghosts, A B is one rank's product. The copies are sorted, and add their new columns to
/// the end of B's ghosts, so B's own rows keep their numbers. Only the copies pass through the host.
class GhostRows {
 public:
  /// `rows` is on B's row layout. New columns come in whole nodes of `block`. With no rows to copy, it refers
  /// to B's pattern. Collective, like values().
  GhostRows(const Pattern& b, Ghosts columns, const HaloPlan& rows, int block);

  const Pattern& pattern() const { return pattern_; }
  const Ghosts& columns() const { return columns_; }

  /// From the values of B's own rows.
  template <class V>
  Extended<V> values(const V* own) const {
    return entry_plan_ ? extended(*entry_plan_, own) : Extended<V>{.data = own};
  }

 private:
  Pattern pattern_;
  Ghosts columns_;
  Buffer<Index> offsets_;
  Buffer<LocalIndex> indices_;
  std::optional<HaloPlan> entry_plan_;  // The entries of all ranks, in order, are a vector too.
};

}  // namespace resolvent::detail
