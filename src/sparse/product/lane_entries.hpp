#pragma once

#include "sparse/product/slice.hpp"

namespace resolvent::detail {

/// The entries that one lane adds up, however they are stored. Entry k has the value values[k × value_step],
/// and the column base + index(k / run) + k % run, where the indices are bit fields of the words.
template <class V>
class LaneEntries {
 public:
  LaneEntries() = default;

  /// Every `step`th of the CSR entries [begin, end). A lane that has none points at the matrix's first.
  RV_KERNEL LaneEntries(const Csr<V>& matrix, Index begin, Index end, int step)
      : values_(matrix.values + (begin < end ? begin : 0)),
        words_(matrix.columns + (begin < end ? begin : 0)),
        count_(begin < end ? (static_cast<int>(end - begin - 1) >> first_lane(step)) + 1 : 0),
        value_step_(step),
        bits_per_index_(step * word_bits) {}

  /// A row of a padded slice.
  RV_KERNEL LaneEntries(const Packed<V>& packed, const Slice& slice, int lane)
      : values_(packed.values + slice.first_value() + lane),
        words_(packed.words(slice)),
        count_(slice.count() * slice.run()),
        value_step_(warp_size),
        base_(lane),
        is_padded_(true) {
    if (slice.kind() == SliceKind::diagonals) return;
    const int bits = slice.kind() == SliceKind::narrow_ell ? word_bits / 2 : word_bits;
    base_ = *words_++;
    run_ = slice.run();
    per_run_ = one / run_ + 1;
    first_bit_ = slice.leader_rank(lane) * bits;
    bits_per_index_ = count_lanes(slice.leaders()) * bits;
    index_mask_ = ~0U >> (word_bits - bits);
  }

  RV_KERNEL int count() const { return count_; }
  RV_KERNEL V value(int k) const { return load_streaming(kept(values_) + clamped(k) * value_step_); }
  RV_KERNEL unsigned word(int k) const { return kept(words_)[bit(k) / word_bits]; }

  /// These two take what was loaded for entry k.
  RV_KERNEL unsigned column(int k, unsigned word) const {
    return base_ + (word >> bit(k) % word_bits & index_mask_) + (clamped(k) - step(k) * run_);
  }
  RV_KERNEL bool holds(int k, V value) const { return k < count_ && !(is_padded_ && Padding<V>::is(value)); }

 private:
  static constexpr int word_bits = 32;
  static constexpr unsigned one = 1U << 16;  ///< In fixed point.

  /// A load past the end repeats the last entry.
  RV_KERNEL unsigned clamped(int k) const { return std::max(std::min(k, count_ - 1), 0); }
  /// k / run: exact for k < 2¹⁶ if the run is 1, and else for a row that is not long.
  RV_KERNEL unsigned step(int k) const { return clamped(k) * per_run_ / one; }
  RV_KERNEL unsigned bit(int k) const { return first_bit_ + step(k) * bits_per_index_; }

  const V* values_ = nullptr;
  const Word* words_ = nullptr;
  int count_ = 0;
  unsigned value_step_ = 0;
  unsigned base_ = 0;
  unsigned run_ = 1;
  unsigned per_run_ = one;
  unsigned first_bit_ = 0;
  unsigned bits_per_index_ = word_bits;
  unsigned index_mask_ = ~0U;
  bool is_padded_ = false;
};

}  // namespace resolvent::detail
