#pragma once

// A long row would hold up its whole warp. So it is cut into pieces, which a first kernel sums with a warp
// each. The main kernel then only adds up the pieces.

#include "sparse/csr.hpp"
#include "vector/operator.hpp"

namespace resolvent::detail {

inline constexpr int long_row_bits = 8;
inline constexpr Index long_row = 1 << long_row_bits;

RV_KERNEL bool is_long(Index length) { return length >= long_row; }

/// Entries [begin, end) of one row. It has at least long_row of them, so its slot is its own.
struct Piece {
  Index begin;
  Index end;

  RV_KERNEL Index slot() const { return begin / long_row; }
};

/// The pieces of a long row. They have about √length entries, which balances the two kernels.
class Pieces {
 public:
  RV_KERNEL Pieces(Index begin, Index end) : begin_(begin), end_(end) {
    while (Index{1} << 2 * shift_ < end - begin) ++shift_;
  }

  RV_KERNEL int count() const { return static_cast<int>((end_ - begin_) >> shift_); }
  RV_KERNEL Piece operator[](int k) const {
    return {begin_ + (Index{k} << shift_), k + 1 < count() ? begin_ + (Index{k + 1} << shift_) : end_};
  }

  /// Of every `step`th piece, from `first`.
  template <class V>
  RV_KERNEL V sum(const V* piece_sums, int first, int step) const {
    V total{};
    for (int k = first; k < count(); k += step) total += piece_sums[(*this)[k].slot()];
    return total;
  }

 private:
  Index begin_;
  Index end_;
  int shift_ = long_row_bits;
};

/// piece_sums[slot] = Σ values × x over the piece.
template <class V>
struct SumPieces {
  static constexpr int occupancy = 4;

  Csr<V> matrix;
  const Piece* pieces;
  Index count;
  Columns<const V> x;
  Columns<V> piece_sums;
  StopFlags stopped;

  template <class Team>
  RV_KERNEL void operator()(Team team) const {
    if (stopped[team.column()]) return;
    team.for_each_warp(count, [&](auto warp, Index index) {
      const Piece piece = pieces[index];
      auto sums = warp.template per_lane<V>();
      warp.each([&](int lane) { sums[lane] = lane_sum(piece, lane, kept(x[team.column()])); });
      warp.sum_groups(sums, warp_size);
      warp.each([&](int lane) {
        if (lane == 0) piece_sums[team.column()][piece.slot()] = sums[lane];
      });
    });
  }

  RV_KERNEL V lane_sum(Piece piece, int lane, const V* input) const {
    V sum{};
    const Index start = aligned_start<V>(piece.begin, piece.end);
    const V* values = kept(matrix.values + start);
    const LocalIndex* columns = kept(matrix.columns + start);
    const auto begin = static_cast<int>(piece.begin - start);
    const auto end = static_cast<int>(piece.end - start);
    for (int first = 0; first < end; first += loads_in_flight<V> * warp_size) {
      const auto terms = gather_products(values, columns, input, first + lane, end - 1);
      RV_UNROLL
      for (int k = 0; k < loads_in_flight<V>; ++k) {
        const int entry = first + lane + k * warp_size;
        sum += entry >= begin && entry < end ? terms[k] : V{};
      }
    }
    return sum;
  }
};

}  // namespace resolvent::detail
