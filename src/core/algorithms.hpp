#pragma once

// Scans and sorts of integers in device memory.

#include "backend/portable.hpp"
#include "core/buffer.hpp"

namespace resolvent::detail {

/// Replaces counts[0, n) by the sum of those before each, and sets counts[n] to the total.
void exclusive_scan(Backend& backend, Index* counts, Index n);

/// A stable sort of (key, value) pairs, whose keys lie in [0, key_limit).
void sort_by_key(Backend& backend, Index* keys, Index* values, Index n, Index key_limit);

/// A key in the high bits of a word, and a position below it. A sort of such words moves half as much memory
/// as one of pairs.
struct KeyedPositions {
  /// Throws InputError if the two need more than 63 bits.
  KeyedPositions(Index key_limit, Index positions);

  RV_KERNEL Index word(Index key, Index position) const { return key << position_bits | position; }
  RV_KERNEL Index position(Index word) const { return word & ((Index{1} << position_bits) - 1); }

  /// The positions must ascend. It may replace the buffer.
  void sort(Backend& backend, Buffer<Index>& words) const;

  int key_bits;
  int position_bits;
};

/// One value of device memory. Blocks.
Index read_back(Backend& backend, const Index* value);

namespace gpu {
void exclusive_scan(Backend& backend, Index* counts, Index n);
void sort_by_key(Backend& backend, Index* keys, Index* values, Index n, int key_bits);
void sort_by_bits(Backend& backend, Buffer<Index>& words, int first_bit, int bits);
}  // namespace gpu

}  // namespace resolvent::detail
