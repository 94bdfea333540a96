#pragma once

// C = A B on the CPU, by Gustavson's method, in which each thread has a slot for every column of C.

#include "core/buffer.hpp"
#include "sparse/derived/matrix_product.hpp"

namespace resolvent::detail {

/// Finds C's pattern in a pass that counts and one that writes. In the first each thread keeps as many rows
/// as it has room for, so that the second only copies them.
class CpuProductColumns {
 public:
  CpuProductColumns(Backend& backend, const Pattern& a, const Pattern& b, Index terms);

  void count(Index* counts) const;
  void write(const Index* offsets, LocalIndex* columns) const;

 private:
  Backend& backend_;
  Pattern a_;
  Pattern b_;
  int teams_;
  Index room_;
  Buffer<LocalIndex> slots_;
  Buffer<LocalIndex> stash_;
};

/// As multiply_values().
template <class V>
void multiply_values_on_cpu(Backend& backend, const Csr<V>& a, const Csr<V>& b, const Pattern& c, Index terms,
                            V* values, ProductBlocks blocks);

}  // namespace resolvent::detail
