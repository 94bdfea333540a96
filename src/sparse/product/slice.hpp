#pragma once

// The packed form of a sparse matrix.
//
// A slice is warp_size consecutive rows, and is stored in whichever way a product reads the fewest bytes.
// Every way leaves each row's entries in CSR order, so all give the same bits.
//
// Where nearly all slices have the same number of steps, as a stencil's do, each gets that much room, and
// the place of any row's values follows from its number. A slice is then "symmetric" if its lower diagonals
// equal the upper ones of earlier rows. A product reads those instead, and finds them in the cache.

#include "sparse/csr.hpp"

namespace resolvent::detail {

/// The padded kinds keep a copy of the values in steps of warp_size, with a lane for each row.
enum class SliceKind {
  csr,         ///< Read from the CSR arrays. It has no words, and may have long rows.
  narrow_csr,  ///< The CSR values. The words are a base, each row's end, and each column − base, in 16 bits.
  diagonals,   ///< Padded. The words are lane 0's column at each step; the other lanes' follow on from it.
  narrow_ell,  ///< Padded. The words are a base, then each step's leaders' columns − base, in 16 bits.
  wide_ell,    ///< The same, in 32 bits.
};

using Word = std::int32_t;
using Narrow = std::uint16_t;

/// A slice's words are whole quads, each of which can be one load.
struct alignas(16) Quad {
  static constexpr int size = 4;
  Sums<Word, size> words;
};

inline constexpr int max_run = 5;

/// In an ELL slice a dense block needs one index: its `run` consecutive columns are one step, and of its
/// consecutive rows only the first, a leader, stores the index.
class alignas(16) Slice {
 public:
  static constexpr int max_count = 0x3FFF;

  Slice() = default;
  RV_KERNEL Slice(SliceKind kind, int count, int run = 1, LaneMask leaders = 0)
      : fields_(static_cast<int>(kind) | run << 3 | count << 6), leaders_(leaders) {}

  RV_KERNEL void place(Index first_value, Index first_quad) {
    fields_ |= first_value << 20;
    first_quad_ = static_cast<std::uint32_t>(first_quad);
  }

  RV_KERNEL SliceKind kind() const { return static_cast<SliceKind>(fields_ & 7); }
  RV_KERNEL int run() const { return static_cast<int>(fields_) >> 3 & 7; }
  /// Of steps if the slice is padded, else of entries.
  RV_KERNEL int count() const { return static_cast<int>(fields_) >> 6 & max_count; }
  /// In the padded values, or else in the CSR values.
  RV_KERNEL Index first_value() const { return fields_ >> 20; }
  RV_KERNEL Index first_quad() const { return first_quad_; }
  RV_KERNEL LaneMask leaders() const { return leaders_; }

  /// Diagonals have no leaders, so the flag takes their place.
  RV_KERNEL bool is_symmetric() const { return kind() == SliceKind::diagonals && leaders_ != 0; }
  RV_KERNEL void set_symmetric(bool is) { leaders_ = is ? 1 : 0; }

  RV_KERNEL bool is_padded() const { return kind() >= SliceKind::diagonals; }
  RV_KERNEL int padded_values() const { return is_padded() ? count() * run() * warp_size : 0; }

  RV_KERNEL int quads() const {
    const int n = count();
    const int indices = kind() == SliceKind::narrow_csr ? warp_size + n : n * count_lanes(leaders_);
    const int words = kind() == SliceKind::diagonals  ? n
                      : kind() == SliceKind::wide_ell ? 1 + indices
                                                      : 1 + (indices + 1) / 2;
    return kind() == SliceKind::csr ? 0 : (words + Quad::size - 1) / Quad::size;
  }

  /// What a product reads for this slice, whose rows have so many entries.
  RV_KERNEL Index bytes(Index entries, int value_bytes) const {
    const Index csr_indices = entries * Index{sizeof(LocalIndex)} + warp_size * Index{sizeof(Index)};
    return (is_padded() ? padded_values() : entries) * value_bytes +
           (kind() == SliceKind::csr ? csr_indices : quads() * Index{sizeof(Quad)});
  }

  /// Where the index of a lane's leader stands among those of a step.
  RV_KERNEL int leader_rank(int lane) const { return count_lanes(leaders_ << (warp_size - 1 - lane)) - 1; }

 private:
  Index fields_ = 0;  // nvcc takes bit-fields apart in memory.
  std::uint32_t first_quad_ = 0;
  LaneMask leaders_ = 0;
};

/// Where a symmetric slice finds the value at one of its steps: for a lower diagonal, in the column's row.
RV_KERNEL Index upper_place(unsigned row, unsigned column, int step, int steps) {
  const unsigned source = column < row ? column : row;
  const int upper_step = step > steps - 1 - step ? step : steps - 1 - step;
  return Index{source / warp_size * steps + upper_step} * warp_size + source % warp_size;
}

/// Padding is a NaN with all bits set. Unlike a zero, it tells a product to leave out the entry of x, which
/// may not be finite.
template <class V>
struct Padding {
  using Bits = std::conditional_t<sizeof(RealOf<V>) == 4, std::int32_t, std::int64_t>;

  RV_KERNEL static V value() { return __builtin_bit_cast(RealOf<V>, Bits{-1}); }
  RV_KERNEL static bool is(V value) { return __builtin_bit_cast(Bits, real(value)) == -1; }
  /// A value of the matrix that looks like padding becomes another NaN.
  RV_KERNEL static V escaped(V value) {
    return is(value) ? std::numeric_limits<RealOf<V>>::quiet_NaN() : value;
  }
  RV_KERNEL static V product(V value, V input) { return is(value) ? V{} : unfused_product(value, input); }
};

template <class V>
struct Packed {
  const Slice* slices = nullptr;
  const Quad* quads = nullptr;
  const V* values = nullptr;
  Index bytes = 0;                  ///< That a product reads of the matrix, from memory or the cache.
  const Quad* diagonals = nullptr;  ///< Column − row, at each step of the symmetric slices.

  RV_KERNEL const Word* words(const Slice& slice) const {
    return reinterpret_cast<const Word*>(quads + slice.first_quad());
  }
};

}  // namespace resolvent::detail
