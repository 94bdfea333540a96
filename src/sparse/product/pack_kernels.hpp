#pragma once

// The kernels that pack a CSR matrix, with a warp for each slice: choose, write the words, copy the values.

#include <climits>

#include "resolvent/sparse_format.hpp"
#include "sparse/product/long_rows.hpp"
#include "sparse/product/slice.hpp"

namespace resolvent::detail {

static_assert((long_row - 1) * warp_size <= Slice::max_count, "a slice must be able to count its entries");

/// The columns of one lane's row, which is not long.
struct ShortRow {
  const LocalIndex* columns = nullptr;
  int length = 0;

  RV_KERNEL static ShortRow of(const Pattern& pattern, Index row) {
    return {pattern.columns + pattern.begin(row), static_cast<int>(pattern.length(row))};
  }
};

template <class Warp>
RV_KERNEL auto rows_of_slice(Warp warp, const Pattern& pattern, Index slice) {
  auto rows = warp.template per_lane<ShortRow>();
  warp.each([&](int lane) { rows[lane] = ShortRow::of(pattern, slice * warp_size + lane); });
  return rows;
}

/// Merges the rows into diagonals: each step takes the leftmost that any row has next, which is right for
/// unsorted rows too. Calls `visit(step, lane 0's column)`. Returns the number of steps; or -1 if that would
/// pass the limit, or if a diagonal's columns are not all from 0 to `last_column`.
template <class Warp, class Rows, class Visit>
RV_KERNEL int merge_diagonals(Warp warp, Rows rows, int limit, int last_column, Visit visit) {
  constexpr int finished = INT_MAX;
  auto starts = warp.template per_lane<int>();
  for (int step = 0;; ++step) {
    warp.each(
        [&](int lane) { starts[lane] = rows[lane].length > 0 ? *rows[lane].columns - lane : finished; });
    const int least = warp.min([&](int lane) { return starts[lane]; });
    if (least == finished) return step;
    if (step == limit || least < 0 || least > last_column - (warp_size - 1)) return -1;
    visit(step, least);
    warp.each([&](int lane) {
      if (starts[lane] == least) rows[lane] = {rows[lane].columns + 1, rows[lane].length - 1};
    });
  }
}

struct FindLongestShortRow {
  using Sum = Highest<int>;

  Pattern pattern;

  RV_KERNEL void operator()(Index row, Sum& longest) const {
    if (const Index length = pattern.length(row); !is_long(length)) longest += Sum{static_cast<int>(length)};
  }
};

/// Fills in each Slice but for its place.
struct ChooseSlices {
  static constexpr int occupancy = 4;
  Pattern pattern;
  int value_bytes;
  SparseFormat format;
  int least_width;  ///< Of an ELL slice that has entries.
  Slice* slices;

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
    if (own.length > 0 && pattern.length(row - 1) != own.length) return false;
    for (int k = 0; k < own.length; ++k) {
      if (own.columns[k] != own.columns[k - own.length]) return false;
    }
    return true;
  }

  template <class Warp>
  RV_KERNEL Slice cheapest(Warp warp, Index index) const {
    const Index first_row = index * warp_size;
    Slice best;
    if (warp.ballot([&](int lane) { return is_long(pattern.length(first_row + lane)); }) != 0) return best;
    const Index entries = pattern.entries_in_slice(index);
    const auto consider = [&](Slice other) {
      if (other.bytes(entries, value_bytes) < best.bytes(entries, value_bytes)) best = other;
    };

    const auto rows = rows_of_slice(warp, pattern, index);
    auto shapes = warp.template per_lane<RowShape>();
    warp.each([&](int lane) { shapes[lane] = shape_of(rows[lane]); });
    const bool is_narrow = warp.max([&](int lane) { return shapes[lane].greatest; }) -
                               warp.min([&](int lane) { return shapes[lane].least; }) <=
                           UINT16_MAX;
    if (is_narrow) consider(Slice(SliceKind::narrow_csr, static_cast<int>(entries)));

    const int longest = warp.max([&](int lane) { return rows[lane].length; });
    const int width = longest > 0 && longest < least_width ? least_width : longest;
    const unsigned runs = divisors_of(width);
    int run = max_run;
    while (warp.ballot([&](int lane) { return has_lane(shapes[lane].runs & runs, run); }) != all_lanes) --run;
    const LaneMask leaders =
        warp.ballot([&](int lane) { return lane == 0 || !repeats_row_above(rows[lane], first_row + lane); });
    const Slice ell(is_narrow ? SliceKind::narrow_ell : SliceKind::wide_ell, width / run, run, leaders);
    if (format != SparseFormat::automatic) return ell;
    consider(ell);

    const auto limit = static_cast<int>(best.bytes(entries, value_bytes) / (warp_size * value_bytes));
    const int steps = merge_diagonals(warp, rows, limit, static_cast<int>(pattern.cols - 1), [](int, int) {});
    if (steps >= 0) consider(Slice(SliceKind::diagonals, steps));
    return best;
  }

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, Index index) const {
    const Slice slice = cheapest(warp, index);
    warp.each([&](int lane) {
      if (lane == 0) slices[index] = slice;
    });
  }
};

/// Counts of quads and of steps of values, side by side in one Index, so that one scan serves both. Either
/// would overflow only past 64 GiB of words or 256 GiB of values.
struct Place {
  Index quads;
  Index steps;

  RV_KERNEL static Place of(Index both) { return {both & UINT32_MAX, both >> 32}; }
  RV_KERNEL Index both() const { return steps << 32 | quads; }
};

struct SizeSlices {
  struct Sum {
    Index room = 0;  ///< Place::both()
    Index bytes = 0;
    int most_steps = 0;
    Index model = -1;  ///< The last slice of diagonals with so many steps, if there is one.

    RV_KERNEL Sum& operator+=(const Sum& other) {
      room += other.room;
      bytes += other.bytes;
      if (other.most_steps > most_steps || (other.most_steps == most_steps && other.model > model)) {
        most_steps = other.most_steps;
        model = other.model;
      }
      return *this;
    }
  };

  Pattern pattern;
  int value_bytes;
  const Slice* slices;
  Index* places;

  RV_KERNEL void operator()(Index index, Sum& totals) const {
    const Slice slice = slices[index];
    const int steps = slice.padded_values() / warp_size;
    places[index] = Place{slice.quads(), steps}.both();
    totals +=
        {places[index], Index{sizeof(Slice)} + slice.bytes(pattern.entries_in_slice(index), value_bytes),
         steps, slice.kind() == SliceKind::diagonals ? index : -1};
  }
};

/// Gives each slice its place, and its words.
struct WriteWords {
  static constexpr int occupancy = 4;
  Pattern pattern;
  Slice* slices;
  const Index* places;
  int even_steps;  ///< The room of every slice, or 0 if each has what it needs.
  Quad* quads;

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, Index index) const {
    Slice slice = slices[index];
    const Place place = Place::of(places[index]);
    const Index first_step = even_steps > 0 ? index * even_steps : place.steps;
    slice.place(slice.is_padded() ? first_step * warp_size : pattern.begin(index * warp_size), place.quads);
    warp.sync();
    warp.each([&](int lane) {
      if (lane != 0) return;
      slices[index] = slice;
      if (slice.quads() > 0) quads[place.quads + slice.quads() - 1] = {};  // Its unused words are loaded too.
    });
    warp.sync();
    if (slice.kind() == SliceKind::csr) return;

    const auto rows = rows_of_slice(warp, pattern, index);
    Word* words = reinterpret_cast<Word*>(quads + place.quads);
    if (slice.kind() != SliceKind::diagonals) return write_indices(warp, rows, slice, words);
    merge_diagonals(warp, rows, INT_MAX, INT_MAX, [&](int step, int column) {
      warp.each([&](int lane) {
        if (lane == 0) words[step] = column;
      });
    });
  }

  template <class Warp, class Rows>
  RV_KERNEL void write_indices(Warp warp, const Rows& rows, const Slice& slice, Word* words) const {
    const int base = warp.min([&](int lane) { return ChooseSlices::shape_of(rows[lane]).least; });
    auto* narrow = reinterpret_cast<Narrow*>(words + 1);
    const int count = slice.count();
    warp.each([&](int lane) {
      const ShortRow row = rows[lane];
      if (lane == 0) words[0] = base;
      if (slice.kind() == SliceKind::narrow_csr) {
        const LocalIndex* columns = pattern.columns + slice.first_value();
        narrow[lane] = static_cast<Narrow>(row.columns + row.length - columns);
        for (int k = lane; k < count; k += warp_size)
          narrow[warp_size + k] = static_cast<Narrow>(columns[k] - base);
        return;
      }
      for (int step = 0; step < count && has_lane(slice.leaders(), lane); ++step) {
        const int entry = step * slice.run();
        const int position = step * count_lanes(slice.leaders()) + slice.leader_rank(lane);
        const int index = entry < row.length ? row.columns[entry] - base : 0;
        if (slice.kind() == SliceKind::narrow_ell) {
          narrow[position] = static_cast<Narrow>(index);
        } else {
          words[1 + position] = index;
        }
      }
    });
  }
};

/// This alone runs again when the values change.
template <class V>
struct CopyValues {
  Csr<V> matrix;
  Packed<V> packed;
  V* padded_values;

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, Index index) const {
    const Slice slice = packed.slices[index];
    warp.each([&](int lane) {
      Index next = matrix.begin(index * warp_size + lane);
      const Index end = matrix.end(index * warp_size + lane);
      V* padded = padded_values + slice.first_value() + lane;
      const int steps = slice.padded_values() / warp_size;
      if (slice.kind() != SliceKind::diagonals) return copy_in_batches(next, end, padded, steps);
      for (int step = 0; step < steps; ++step) {
        const bool takes_part = next < end && matrix.columns[next] == packed.words(slice)[step] + lane;
        padded[step * warp_size] =
            takes_part ? Padding<V>::escaped(matrix.values[next++]) : Padding<V>::value();
      }
    });
  }

  /// A lane's loads share lines of memory, so they go out together.
  RV_KERNEL void copy_in_batches(Index begin, Index end, V* padded, int steps) const {
    constexpr int batch = 64 / sizeof(V);
    for (int first = 0; first < steps; first += batch) {
      Sums<V, batch> loaded;
      RV_UNROLL
      for (int j = 0; j < batch; ++j)
        loaded[j] = matrix.values[begin + first + j < end ? begin + first + j : 0];
      RV_UNROLL
      for (int j = 0; j < batch; ++j) {
        if (first + j < steps)
          padded[(first + j) * warp_size] =
              begin + first + j < end ? Padding<V>::escaped(loaded[j]) : Padding<V>::value();
      }
    }
  }
};

}  // namespace resolvent::detail
