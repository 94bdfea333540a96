#pragma once

// One sum for each column, row or other line of a matrix. Lines are cut into pieces, so that a few long ones
// fill the device as well as many short ones.

#include "backend/grid.hpp"
#include "backend/portable.hpp"

namespace resolvent::detail {

struct Lines {
  Index count = 0;
  Index length = 0;
  int lanes = 1;            ///< That share a line: warp_size along columns, and 1 along rows.
  bool triangular = false;  ///< Whether line k ends after k terms.
};

template <class Sum>
struct LineSums {
  Sum* partials = nullptr;
  Index lines = 0;
  Index pieces = 0;

  RV_KERNEL Sum& partial(Index line, Index piece) const { return partials[line + piece * lines]; }

  RV_KERNEL Sum operator()(Index line) const {
    Sum sum{};
    for (Index piece = 0; piece < pieces; ++piece) sum += partial(line, piece);
    return sum;
  }
};

/// Each warp sums the same piece of warp_size / lanes neighbouring lines. The values `term(line, k)` are
/// added with `Term::add(sum, value)` if there is one, which so does not hold up the next loads.
template <class Term>
struct SumLinePieces {
  using Sum = typename Term::Sum;
  static constexpr int occupancy = 4;

  Lines lines;
  Index piece_length;
  LineSums<Sum> out;
  Term term;

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, Index item) const {
    const Index piece = item % out.pieces;
    const Index first_line = item / out.pieces * (warp_size / lines.lanes);
    auto sums = warp.template per_lane<Sum>();
    warp.each([&](int lane) {
      const Index line = first_line + lane / lines.lanes;
      if (line < lines.count) sums[lane] = share(line, piece, lane % lines.lanes);
    });
    warp.sum_groups(sums, lines.lanes);
    warp.each([&](int lane) {
      const Index line = first_line + lane / lines.lanes;
      if (line < lines.count && lane % lines.lanes == 0) out.partial(line, piece) = sums[lane];
    });
  }

  RV_KERNEL Sum share(Index line, Index piece, int lane) const {
    constexpr int in_flight = 4;
    const Index length = lines.triangular ? line : lines.length;
    const Index end = (piece + 1) * piece_length < length ? (piece + 1) * piece_length : length;
    Sum sum{};
    Index k = piece * piece_length + lane;
    for (; k + (in_flight - 1) * lines.lanes < end; k += in_flight * lines.lanes) {
      decltype(term(line, k)) values[in_flight];  // NOLINT(*-c-arrays)
      RV_UNROLL
      for (int step = 0; step < in_flight; ++step) values[step] = term(line, k + step * lines.lanes);
      RV_UNROLL
      for (const auto& value : values) add(sum, value);
    }
    for (; k < end; k += lines.lanes) add(sum, term(line, k));
    return sum;
  }

  template <class Value>
  RV_KERNEL static void add(Sum& sum, Value value) {
    if constexpr (requires { Term::add(sum, value); }) {
      Term::add(sum, value);
    } else {
      sum += value;
    }
  }
};

}  // namespace resolvent::detail
