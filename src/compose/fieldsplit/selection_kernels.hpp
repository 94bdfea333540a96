#pragma once

// From a label for each unknown to the fields' lists, and from those to the blocks of a matrix.

#include "sparse/csr.hpp"

namespace resolvent::detail {

struct LabelOfComponent {
  const int* labels;  ///< One for each unknown of a node.
  Index block_size;
  Index first_row;

  RV_KERNEL int operator()(Index row) const { return labels[(first_row + row) % block_size]; }
};

struct HasLabel {
  const int* labels;
  int label;

  RV_KERNEL Index operator()(Index row) const { return labels[row] == label ? 1 : 0; }
};

struct ListLabelled {
  const Index* positions;  ///< The scan of HasLabel.
  LocalIndex* unknowns;

  RV_KERNEL void operator()(Index row) const {
    if (positions[row + 1] > positions[row]) unknowns[positions[row]] = static_cast<LocalIndex>(row);
  }
};

/// Inverts a list, and finds whether it is one range.
struct InvertUnknownList {
  struct Sum {
    Index first = 0;
    Index gaps = 0;

    RV_KERNEL Sum& operator+=(const Sum& other) {
      first += other.first;
      gaps += other.gaps;
      return *this;
    }
  };
  const LocalIndex* unknowns;
  LocalIndex* places;

  RV_KERNEL void operator()(Index i, Sum& sum) const {
    places[unknowns[i]] = static_cast<LocalIndex>(i + 1);
    sum += {i == 0 ? unknowns[0] : 0, unknowns[i] != unknowns[0] + i ? 1 : 0};
  }
};

/// An unknown's global index in a field, or −1, in a type that halos carry.
struct GlobalPlace {
  const LocalIndex* places;
  Index first_row;

  RV_KERNEL double operator()(Index row) const {
    return places[row] > 0 ? static_cast<double>(first_row + places[row] - 1) : -1;
  }
};

/// Of the listed rows, counts or copies the entries whose columns have places, in their order. Each row has
/// 2^lane_bits lanes, which find their entries' positions by a vote. Nothing is sorted, and no map is kept.
template <class V>
struct SelectEntries {
  Csr<V> matrix;
  const LocalIndex* rows;
  Index row_count;
  const LocalIndex* places;  ///< Counted from 1.
  int lane_bits;
  Index* counts;  ///< If it is not null, nothing else is written.
  const Index* offsets;
  LocalIndex* columns;  ///< Null if only the values are new.
  V* values;

  struct Cursor {
    Index next, end, target;
    LocalIndex place;
  };

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, Index index) const {
    const int lanes = 1 << lane_bits;
    const auto row_of = [&](int lane) { return (index * warp_size + lane) >> lane_bits; };
    auto cursors = warp.template per_lane<Cursor>();
    warp.each([&](int lane) {
      const Index row = row_of(lane);
      cursors[lane] = row < row_count
                          ? Cursor{matrix.offsets[rows[row]] + (lane & (lanes - 1)),
                                   matrix.offsets[rows[row] + 1], counts != nullptr ? 0 : offsets[row], 0}
                          : Cursor{};
    });
    while (warp.ballot([&](int lane) { return cursors[lane].next < cursors[lane].end; }) != 0) {
      warp.each([&](int lane) {
        Cursor& own = cursors[lane];
        own.place = own.next < own.end ? places[matrix.columns[own.next]] : 0;
      });
      const LaneMask selected = warp.ballot([&](int lane) { return cursors[lane].place > 0; });
      warp.each([&](int lane) {
        Cursor& own = cursors[lane];
        const LaneMask of_row = selected & (all_lanes >> (warp_size - lanes) << (lane & -lanes));
        if (own.place > 0 && counts == nullptr)
          store(own, own.target + count_lanes(of_row & lanes_below(lane)));
        own.target += count_lanes(of_row);
        own.next += lanes;
      });
    }
    warp.each([&](int lane) {
      if (counts != nullptr && row_of(lane) < row_count && (lane & (lanes - 1)) == 0)
        counts[row_of(lane)] = cursors[lane].target;
    });
  }

  RV_KERNEL void store(const Cursor& cursor, Index position) const {
    if (columns != nullptr) columns[position] = cursor.place - 1;
    values[position] = matrix.values[cursor.next];
  }
};

}  // namespace resolvent::detail
