#pragma once

// The few rows of C = A B that are too long for one warp. The whole device lists such a row's terms, sorts
// them by column, and adds them up: the method of Bell, Dalton and Olson.

#include "core/buffer.hpp"
#include "resolvent/context.hpp"
#include "sparse/csr.hpp"

namespace resolvent::detail {

/// The places of a term's factors among the values of A and of B.
struct TermFactors {
  Index in_a;
  Index in_b;
};

/// It keeps the sorted terms, so that new values need no memory and no wait.
class LongProductRow {
 public:
  /// Blocks.
  LongProductRow(const Context& context, const Pattern& a, const Pattern& b, Index row);

  /// Writes the row's number of entries into its place among the counts of C's rows.
  void count(Index* counts) const;
  /// These two write the row's part of C's arrays.
  void write_columns(const Index* offsets, LocalIndex* columns) const;
  template <class V>
  void multiply(const V* a_values, const V* b_values, const Index* offsets, V* values) const;

 private:
  /// Its rows are the terms of each entry.
  Pattern terms_by_entry() const {
    return {columns_.size(), factors_.size(), factors_.size(), first_terms_.data()};
  }

  Context context_;
  Index row_;
  Buffer<LocalIndex> columns_;
  Buffer<Index> first_terms_;
  Buffer<TermFactors> factors_;
  Buffer<Complex<double>> piece_sums_;  // Any scalar fits.
};

}  // namespace resolvent::detail
