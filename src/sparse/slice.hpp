#pragma once

// The packed form of a sparse matrix.
//
// A slice is warp_size consecutive rows, one for each lane. Its entries are stored step by step: a step has a
// mask of the lanes that take part, and holds their values side by side. So loads are contiguous, nothing is
// padded, and each row still meets its entries in CSR order. Long rows take part in no step.
//
// The slice's words say which columns the steps use, in the way that needs the fewest bytes.

#include "sparse/csr.hpp"

namespace resolvent::detail {

using Word = std::uint32_t;

enum class SliceKind : std::uint8_t {
  diagonals,  ///< The words are one Diagonal for each step.
  narrow,     ///< The words are each step's mask, then each step's indices: 16 bits, counted from `base`.
  wide,       ///< The same, with 32-bit indices.
};

/// A step in which each lane's column is its row + offset.
struct alignas(8) Diagonal {
  LaneMask lanes = 0;
  LocalIndex offset = 0;
};

inline constexpr int max_steps = 255;
inline constexpr int max_run = 5;

/// A dense block needs one index: its `run` consecutive columns are one step, and of its consecutive rows
/// only the first, a leader, stores the index.
struct alignas(16) Slice {
  Index first_value = 0;  ///< The same position as in the CSR values.
  Index first_word = 0;
  LocalIndex base = 0;
  LaneMask leaders = 0;
  std::uint16_t values = 0;
  std::uint16_t words = 0;  ///< Even, so that every Diagonal is aligned.
  std::uint8_t steps = 0;
  std::uint8_t run = 1;
  SliceKind kind = SliceKind::narrow;
  bool has_long_rows = false;

  RV_KERNEL LaneMask lanes(const Word* own_words, int step) const {
    return own_words[kind == SliceKind::diagonals ? 2 * step : step];
  }

  /// `position` counts the slice's indices.
  RV_KERNEL int index(const Word* own_words, int position) const {
    if (kind == SliceKind::narrow) {
      return load_streaming(reinterpret_cast<const std::uint16_t*>(own_words + steps) + position);
    }
    return static_cast<int>(load_streaming(own_words + steps + position));
  }
};

/// Where a lane's value stands among those of a step.
RV_KERNEL int rank_in(LaneMask lanes, int lane) { return count_lanes(lanes & lanes_below(lane)); }

/// Where its leader's index stands, given the step's leaders.
RV_KERNEL int leader_rank_in(LaneMask leaders, int lane) {
  return count_lanes(leaders & all_lanes >> (warp_size - 1 - lane)) - 1;
}

template <class V>
struct Packed {
  const Slice* slices = nullptr;
  const Word* words = nullptr;
  Index word_count = 0;
  const V* values = nullptr;
};

}  // namespace resolvent::detail
