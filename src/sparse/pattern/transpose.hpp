#pragma once

#include "core/buffer.hpp"
#include "sparse/csr.hpp"

namespace resolvent::detail {

/// Writes the transpose's cols + 1 offsets, and for each of its entries the column and the origin: its
/// position in the given pattern. Each row's columns ascend, and repeated entries keep their order.
void transpose_pattern(Backend& backend, const Pattern& pattern, Index* offsets, LocalIndex* columns,
                       Index* origins);

/// The same, in memory of its own.
struct TransposedPattern {
  TransposedPattern(Backend& backend, const Pattern& original);

  Buffer<Index> offsets;
  Buffer<LocalIndex> columns;
  Buffer<Index> origins;
  Pattern pattern;
};

}  // namespace resolvent::detail
