#pragma once

// The few rows of C = A B that are too long for one warp. The whole device lists such a row's terms, sorts
// them by column, and adds them up: the method of Bell, Dalton and Olson.

#include "core/buffer.hpp"
#include "sparse/csr.hpp"

namespace resolvent::detail {

class LongProductRow {
 public:
  /// Blocks.
  LongProductRow(Backend& backend, const Pattern& a, const Pattern& b, Index row);

  Index terms() const { return columns_.size(); }
  /// The row's columns, in order. Blocks.
  Buffer<LocalIndex> columns() const;
  /// For the row's `count` entries, whose columns are given.
  template <class V>
  void multiply(const V* a_values, const V* b_values, const LocalIndex* columns, Index count,
                V* values) const;

 private:
  Backend& backend_;
  Pattern a_;
  Pattern b_;
  Index row_;
  Buffer<Index> first_terms_;  // Of each entry in A's row.
  Buffer<Index> columns_;      // Of the terms, once they are sorted.
  Buffer<Index> origins_;
};

}  // namespace resolvent::detail
