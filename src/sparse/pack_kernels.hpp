#pragma once

// The kernels that pack a CSR matrix, with a warp for each slice: choose, write the words, copy the values.

#include <climits>

#include "sparse/long_rows.hpp"
#include "sparse/slice.hpp"

namespace resolvent::detail {

/// The columns that one lane packs: those of its row, or none if that is long.
struct ShortRow {
  const LocalIndex* columns = nullptr;
  int length = 0;

  RV_KERNEL static ShortRow of(const Pattern& pattern, Index row) {
    const Index length = pattern.length(row);
    return {pattern.columns + pattern.begin(row), is_long(length) ? 0 : static_cast<int>(length)};
  }
};

template <class Warp>
RV_KERNEL auto rows_of_slice(Warp warp, const Pattern& pattern, Index slice) {
  auto rows = warp.template per_lane<ShortRow>();
  warp.each([&](int lane) { rows[lane] = ShortRow::of(pattern, slice * warp_size + lane); });
  return rows;
}

/// Merges the rows into diagonals: each step takes the least offset that any row has next. That is right for
/// unsorted rows too. Returns the number of steps, or -1 if it would pass the limit.
template <class Warp, class Rows, class Visit>
RV_KERNEL int merge_diagonals(Warp warp, Rows rows, Index slice, int limit, Visit visit) {
  constexpr int finished = INT_MAX;
  auto offsets = warp.template per_lane<int>();
  for (int step = 0;; ++step) {
    warp.each([&](int lane) {
      offsets[lane] = rows[lane].length > 0
                          ? static_cast<int>(*rows[lane].columns - (slice * warp_size + lane))
                          : finished;
    });
    const int least = warp.min([&](int lane) { return offsets[lane]; });
    if (least == finished) return step;
    if (step == limit) return -1;
    visit(step, Diagonal{warp.ballot([&](int lane) { return offsets[lane] == least; }), least});
    warp.each([&](int lane) {
      if (offsets[lane] == least) rows[lane] = {rows[lane].columns + 1, rows[lane].length - 1};
    });
  }
}

/// Fills in each Slice but for its first_word, and gives its number of words to the scan that finds that.
struct ChooseSlices {
  Pattern pattern;
  Slice* slices;
  Index* word_counts;

  struct RowShape {
    int least = INT_MAX;
    int greatest = 0;
    unsigned runs = 0;  ///< Bit b is set if the columns come in runs of b.
  };

  RV_KERNEL static unsigned divisors_of(int count) {
    unsigned divisors = 0;
    RV_UNROLL
    for (int run = 1; run <= max_run; ++run) divisors |= (count % run == 0 ? 1U : 0U) << run;
    return divisors;
  }

  RV_KERNEL static RowShape shape_of(ShortRow row) {
    RowShape shape{.runs = divisors_of(row.length)};
    int previous = 0;
    for (int k = 0; k < row.length; ++k) {
      const int column = row.columns[k];
      shape.least = column < shape.least ? column : shape.least;
      shape.greatest = column > shape.greatest ? column : shape.greatest;
      if (column != previous + 1 && shape.runs != 1U << 1) shape.runs &= divisors_of(k);
      previous = column;
    }
    return shape;
  }

  RV_KERNEL bool repeats_row_above(ShortRow own, Index row) const {
    if (own.length == 0 || pattern.length(row - 1) != own.length) return false;
    for (int k = 0; k < own.length; ++k) {
      if (own.columns[k] != own.columns[k - own.length]) return false;
    }
    return true;
  }

  template <class Warp, class Rows>
  RV_KERNEL Slice indexed(Warp warp, const Rows& rows, Index index) const {
    const Index first_row = index * warp_size;
    auto shapes = warp.template per_lane<RowShape>();
    warp.each([&](int lane) { shapes[lane] = shape_of(rows[lane]); });
    int run = max_run;
    while (warp.ballot([&](int lane) { return has_lane(shapes[lane].runs, run); }) != all_lanes) --run;

    Slice slice{.first_value = pattern.begin(first_row)};
    const int greatest = warp.max([&](int lane) { return shapes[lane].greatest; });
    slice.base = warp.min([&](int lane) { return rows[lane].length > 0 ? shapes[lane].least : greatest; });
    slice.kind = greatest - slice.base <= UINT16_MAX ? SliceKind::narrow : SliceKind::wide;
    slice.leaders =
        warp.ballot([&](int lane) { return lane == 0 || !repeats_row_above(rows[lane], first_row + lane); });
    slice.has_long_rows =
        warp.ballot([&](int lane) { return is_long(pattern.length(first_row + lane)); }) != 0;
    slice.run = static_cast<std::uint8_t>(run);
    slice.steps = static_cast<std::uint8_t>(warp.max([&](int lane) { return rows[lane].length; }) / run);
    slice.values = static_cast<std::uint16_t>(warp.sum([&](int lane) { return rows[lane].length; }));

    const int indices =
        warp.sum([&](int lane) { return has_lane(slice.leaders, lane) ? rows[lane].length : 0; }) / run;
    const int words = slice.steps + (slice.kind == SliceKind::narrow ? (indices + 1) / 2 : indices);
    slice.words = static_cast<std::uint16_t>(words + words % 2);
    return slice;
  }

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, Index index) const {
    const auto rows = rows_of_slice(warp, pattern, index);
    Slice slice = indexed(warp, rows, index);

    // Diagonals win if they need fewer words, and not many more loads.
    const int longest = slice.steps * slice.run;
    const int limit = std::min({int{max_steps}, slice.words / 2, longest + longest / 4 + 2});
    if (const int steps = merge_diagonals(warp, rows, index, limit, [](int, Diagonal) {}); steps >= 0) {
      slice.kind = SliceKind::diagonals;
      slice.run = 1;
      slice.steps = static_cast<std::uint8_t>(steps);
      slice.words = static_cast<std::uint16_t>(2 * steps);
    }
    warp.each([&](int lane) {
      if (lane != 0) return;
      slices[index] = slice;
      word_counts[index] = slice.words;
    });
  }
};

struct WriteWords {
  Pattern pattern;
  Slice* slices;
  const Index* first_words;
  Word* words;

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, Index index) const {
    const auto rows = rows_of_slice(warp, pattern, index);
    const Slice slice = slices[index];
    Word* own_words = words + first_words[index];
    warp.sync();
    warp.each([&](int lane) {
      if (lane == 0) slices[index].first_word = first_words[index];
    });
    if (slice.kind != SliceKind::diagonals) return write_indices(warp, rows, slice, own_words);
    merge_diagonals(warp, rows, index, max_steps, [&](int step, Diagonal diagonal) {
      warp.each([&](int lane) {
        if (lane == 0) reinterpret_cast<Diagonal*>(own_words)[step] = diagonal;
      });
    });
  }

  template <class Warp, class Rows>
  RV_KERNEL static void write_indices(Warp warp, const Rows& rows, const Slice& slice, Word* own_words) {
    Word* indices = own_words + slice.steps;
    int written = 0;
    for (int step = 0; step < slice.steps; ++step) {
      const int entry = step * slice.run;
      const LaneMask lanes = warp.ballot([&](int lane) { return entry < rows[lane].length; });
      const LaneMask leaders = lanes & slice.leaders;
      warp.each([&](int lane) {
        if (lane == 0) own_words[step] = lanes;
        if (!has_lane(leaders, lane)) return;
        const int position = written + rank_in(leaders, lane);
        const int index = rows[lane].columns[entry] - slice.base;
        if (slice.kind == SliceKind::narrow) {
          reinterpret_cast<std::uint16_t*>(indices)[position] = static_cast<std::uint16_t>(index);
        } else {
          indices[position] = index;
        }
      });
      written += count_lanes(leaders);
    }
  }
};

/// This alone runs again when the values change.
template <class V>
struct CopyValues {
  Csr<V> matrix;
  const Slice* slices;
  const Word* words;
  V* packed_values;

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, Index index) const {
    const Slice slice = slices[index];
    warp.each([&](int lane) {
      const V* source = matrix.values + matrix.begin(index * warp_size + lane);
      V* target = packed_values + slice.first_value;
      for (int step = 0; step < slice.steps; ++step) {
        const LaneMask lanes = slice.lanes(words + slice.first_word, step);
        for (int k = 0; k < slice.run; ++k, target += count_lanes(lanes)) {
          if (has_lane(lanes, lane)) target[rank_in(lanes, lane)] = *source++;
        }
      }
    });
  }
};

}  // namespace resolvent::detail
