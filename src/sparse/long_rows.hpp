#pragma once

// A long row would hold up its whole warp. So it is cut into pieces, which a first kernel sums with a warp
// each. The main kernel then only adds up the pieces.

#include "sparse/csr.hpp"
#include "vector/operator.hpp"

namespace resolvent::detail {

inline constexpr Index long_row = 256;

RV_KERNEL bool is_long(Index length) { return length >= long_row; }

/// Entries [begin, end) of one row. It has at least long_row of them, so its slot is its own.
struct Piece {
  Index begin;
  Index end;

  RV_KERNEL Index slot() const { return begin / long_row; }
};

/// `visit(piece)` for each piece of a long row. They have about √length entries, which balances the two
/// kernels.
template <class Visit>
RV_KERNEL void for_each_piece(Index begin, Index end, Visit visit) {
  Index size = long_row;
  while (size * size < end - begin) size *= 2;
  for (; end - begin >= 2 * size; begin += size) visit(Piece{begin, begin + size});
  visit(Piece{begin, end});
}

template <class V>
RV_KERNEL V sum_of_pieces(const V* piece_sums, Index begin, Index end) {
  V sum{};
  for_each_piece(begin, end, [&](Piece piece) { sum += piece_sums[piece.slot()]; });
  return sum;
}

/// piece_sums[slot] = Σ values × x over the piece.
template <class V>
struct SumPieces {
  static constexpr int occupancy = 4;
  static constexpr int in_flight = sizeof(V) > 8 ? 4 : 8;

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
      warp.each([&](int lane) { sums[lane] = lane_sum(piece, lane, x[team.column()]); });
      warp.sum_groups(sums, warp_size);
      warp.each([&](int lane) {
        if (lane == 0) piece_sums[team.column()][piece.slot()] = sums[lane];
      });
    });
  }

  RV_KERNEL V lane_sum(Piece piece, int lane, const V* input) const {
    V sum{};
    for (Index first = piece.begin + lane; first < piece.end; first += in_flight * warp_size) {
      const auto terms = gather_products<in_flight>(matrix, input, first, piece.end);
      RV_UNROLL
      for (int k = 0; k < in_flight; ++k) sum += terms[k];
    }
    return sum;
  }
};

}  // namespace resolvent::detail
