#pragma once

// C = A B on the GPU, where B's rows are sorted. Nothing but C and the warps' scratch memory is written.
//
// A row of C is the sum of a(i, k) times row k of B. A group of 2^group_bits lanes reads one row of B.

#include <climits>

#include "sparse/for_each_row.hpp"

namespace resolvent::detail {

/// These two are atomic among a warp's lanes, which on the CPU take turns.
RV_KERNEL unsigned compare_and_swap(unsigned* word, unsigned expected, unsigned value) {
#ifdef RV_ON_GPU
  return atomicCAS(word, expected, value);
#else
  const unsigned old = *word;
  if (old == expected) *word = value;
  return old;
#endif
}

RV_KERNEL void set_bits(unsigned* word, unsigned bits) {
#ifdef RV_ON_GPU
  atomicOr(word, bits);
#else
  *word |= bits;
#endif
}

/// The rows of C that are left to the whole device, in order.
struct LongRowList {
  const Index* rows = nullptr;
  Index count = 0;

  RV_KERNEL bool has(Index row) const {
    const Index place = lower_bound(rows, 0, count, row);
    return place < count && rows[place] == row;
  }
};

/// A row of C has no more entries than terms, and no fewer than the longest row of B that it takes.
struct TermCount {
  Index count = 0;
  Highest<Index> longest;

  RV_KERNEL TermCount& operator+=(const TermCount& other) {
    count += other.count;
    longest += other.longest;
    return *this;
  }
};

/// A row of A that passes the limit is not read.
struct CountTerms {
  static constexpr int entries_per_lane = 8;
  using Sum = TermCount;

  Pattern a;
  Pattern b;
  Index limit_of_a;
  Index* terms_in_row;
  LocalIndex* longest_in_row;

  RV_KERNEL bool skips(Index row) const { return a.length(row) > limit_of_a; }
  RV_KERNEL Index load(Index /*row*/, Index k) const {
    return b.offsets[a.columns[k] + 1] - b.offsets[a.columns[k]];
  }
  RV_KERNEL static void add(Index /*row*/, Index /*k*/, Index length, Sum& sum) { sum += {length, {length}}; }
  RV_KERNEL void finish(Index row, const Sum& sum) const {
    terms_in_row[row] = sum.count;
    longest_in_row[row] = static_cast<LocalIndex>(sum.longest.value);
  }
};

/// A row of C is long, and its count becomes negative, if a row of A or B that it takes passes the limit.
/// Such a row of A counts as one term an entry.
struct SumTerms {
  enum Total { terms, least_entries, long_rows };
  using Sum = Sums<Index, 3>;

  CountTerms counted;
  Index limit_of_b;

  RV_KERNEL void operator()(Index row, Sum& totals) const {
    const bool is_read = !counted.skips(row);
    const Index longest = is_read ? counted.longest_in_row[row] : 0;
    totals[terms] += is_read ? counted.terms_in_row[row] : counted.a.length(row);
    totals[least_entries] += longest;
    if (is_read && longest <= limit_of_b) return;
    counted.terms_in_row[row] = -1;
    totals[long_rows] += 1;
  }
};

/// Several steps of a lane through a row of A, whose loads are in flight together. Each has the lane's share
/// of a row of B: `count` entries from `first`, of which it takes one in every group.
struct TermBatch {
  static constexpr int size = 4;
  Sums<Index, size> first;
  Sums<int, size> count;
  Sums<LocalIndex, size> column;  ///< Of the first entry.

  /// For the entries of A from `next`, `stride` apart, that lie before `end`. There must be one, and B must
  /// not be empty.
  RV_KERNEL void load(const Pattern& a, const Pattern& b, Index next, Index end, int stride, int place) {
    RV_UNROLL
    for (int s = 0; s < size; ++s) column[s] = a.columns[next + s * stride < end ? next + s * stride : next];
    RV_UNROLL
    for (int s = 0; s < size; ++s) {
      first[s] = b.offsets[column[s]] + place;
      const auto left = static_cast<int>(b.offsets[column[s] + 1] - first[s]);
      count[s] = next + s * stride < end ? left : 0;
    }
    RV_UNROLL
    for (int s = 0; s < size; ++s) column[s] = b.columns[safe_first(s)];
  }

  RV_KERNEL Index safe_first(int step) const { return count[step] > 0 ? first[step] : 0; }
};

/// Room for one row's columns, `step` apart.
struct ColumnList {
  LocalIndex* first;
  int step;
  Index room;

  RV_KERNEL LocalIndex& operator[](int k) const { return first[Index{k} * step]; }
};

/// Where the pass that counts a row's columns keeps them, if they fit, so that they are not sought twice.
struct ColumnStash {
  LocalIndex* columns;
  int room;
  int rows_side_by_side;  ///< A power of two.

  RV_KERNEL ColumnList operator[](Index row) const {
    const Index beside = row & (rows_side_by_side - 1);
    return {columns + (row - beside) * room + beside, rows_side_by_side, room};
  }
};

/// A warp finds one row's columns: in a hash table, or if they are too many for it, in a bitmap.
/// The order in which lanes arrive may decide which, but not the result.
///
/// With no columns to write, it replaces each row's number of terms in `offsets` by its number of entries.
struct FindProductColumns {
  static constexpr int occupancy = 4;
  static constexpr int slot_bits = warp_bits + 5;  // 32 KiB for a team.
  static constexpr int slots = 1 << slot_bits;
  static constexpr int crowded = -1;

  Pattern a;
  Pattern b;
  int group_bits;
  LongRowList skipped;
  ColumnStash stash{};
  Index* offsets = nullptr;
  LocalIndex* columns = nullptr;

  RV_KERNEL ColumnList list_of(Index row) const {
    return columns != nullptr ? ColumnList{columns + offsets[row], 1, offsets[row + 1] - offsets[row]}
                              : stash[row];
  }

  /// Copies every `step`th column, from `first`, if the row is to be written and was kept.
  RV_KERNEL bool copy_stashed(Index row, int first, int step) const {
    const ColumnList found = list_of(row);
    if (columns == nullptr || found.room > stash.room) return false;
    const ColumnList stashed = stash[row];
    for (int k = first; k < found.room; k += step) found[k] = stashed[k];
    return true;
  }

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, Index row) const {
    if (skipped.has(row)) return;
    const bool writes = columns != nullptr;
    const Index most = writes ? offsets[row + 1] - offsets[row] : offsets[row];
    if (most == 0 || warp.ballot([&](int lane) { return copy_stashed(row, lane, warp_size); }) != 0) return;
    const ColumnList found = list_of(row);
    auto scratch = warp.template scratch<unsigned, slots>();
    // Most terms of a long sum meet others, and a small table is quicker to clear and to read.
    constexpr int likely_terms_an_entry = 8;
    const int whole_bits = bits_of_table(most);
    const int first_bits =
        writes ? whole_bits : std::min(whole_bits, bits_of_table(most / likely_terms_an_entry + warp_size));
    int count = writes && most > slots ? crowded : hash_columns(warp, row, first_bits, &scratch[0], found);
    if (count == crowded && first_bits < whole_bits)
      count = hash_columns(warp, row, whole_bits, &scratch[0], found);
    if (count == crowded) count = mark_columns(warp, row, &scratch[0], found);
    warp.sync();
    warp.each([&](int lane) {
      if (!writes && lane == 0) offsets[row] = count;
    });
  }

  /// `visit(column)` for a lane's share of the row's terms, while it returns true.
  template <class Visit>
  RV_KERNEL bool visit_terms(Index row, int lane, Visit visit) const {
    const int group = 1 << group_bits;
    const int stride = warp_size >> group_bits;
    for (Index k = a.offsets[row] + (lane >> group_bits), end = a.offsets[row + 1]; k < end;
         k += TermBatch::size * stride) {
      TermBatch batch;
      batch.load(a, b, k, end, stride, lane & (group - 1));
      RV_UNROLL
      for (int s = 0; s < TermBatch::size; ++s) {
        RV_ROLLED
        for (int j = 0; j < batch.count[s]; j += group) {
          if (!visit(j == 0 ? batch.column[s] : b.columns[batch.first[s] + j])) return false;
        }
      }
    }
    return true;
  }

  template <class Warp>
  RV_KERNEL static void fill(Warp warp, unsigned* table, int size, unsigned value) {
    warp.sync();
    warp.each([&](int lane) {
      for (int slot = lane; slot < size; slot += warp_size) table[slot] = value;
    });
    warp.sync();
  }

  RV_KERNEL static int bits_of_table(Index columns) {
    int bits = warp_bits;
    while (bits < slot_bits && Index{1} << bits < 2 * columns) ++bits;
    return bits;
  }

  template <class Warp>
  RV_KERNEL int hash_columns(Warp warp, Index row, int bits, unsigned* table, ColumnList found) const {
    constexpr unsigned empty = ~0U;
    constexpr int most_probes = 32;
    constexpr unsigned golden_ratio = 2654435761U;
    const int size = 1 << bits;
    fill(warp, table, size, empty);
    const LaneMask succeeded = warp.ballot([&](int lane) {
      return visit_terms(row, lane, [&](unsigned column) {
        const unsigned home = column * golden_ratio >> (32 - bits);
        for (int probe = 0; probe < most_probes; ++probe) {
          const unsigned old = compare_and_swap(table + ((home + probe) & (size - 1)), empty, column);
          if (old == empty || old == column) return true;
        }
        return false;
      });
    });
    if (succeeded != all_lanes) return crowded;

    // The columns move to the front of the table. Then each one's place is the number of smaller ones.
    int count = 0;
    auto held = warp.template per_lane<unsigned>();
    warp.sync();
    for (int first = 0; first < size; first += warp_size) {
      warp.each([&](int lane) { held[lane] = table[first + lane]; });
      const LaneMask used = warp.ballot([&](int lane) { return held[lane] != empty; });
      warp.sync();
      warp.each([&](int lane) {
        if (has_lane(used, lane)) table[count + count_lanes(used & lanes_below(lane))] = held[lane];
      });
      count += count_lanes(used);
    }
    warp.sync();
    warp.each([&](int lane) {
      for (int i = lane; i < count && count <= found.room; i += warp_size) {
        const unsigned column = table[i];
        int place = 0;
        for (int j = 0; j < count; ++j) place += table[j] < column ? 1 : 0;
        found[place] = static_cast<LocalIndex>(column);
      }
    });
    return count;
  }

  /// One pass over the terms for each window of columns that holds any.
  template <class Warp>
  RV_KERNEL int mark_columns(Warp warp, Index row, unsigned* bitmap, ColumnList found) const {
    constexpr int word_bits = 32;
    constexpr int window = slots * word_bits;
    int count = 0;
    for (int start = 0; start != INT_MAX;) {
      fill(warp, bitmap, slots, 0);
      const int next_start = warp.min([&](int lane) {
        int beyond = INT_MAX;
        visit_terms(row, lane, [&](int column) {
          const int bit = column - start;
          if (bit >= window && column < beyond) beyond = column;
          if (bit >= 0 && bit < window) set_bits(bitmap + bit / word_bits, 1U << bit % word_bits);
          return true;
        });
        return beyond;
      });
      warp.sync();
      for (int first = 0; first < slots; first += warp_size) {
        LaneMask words = warp.ballot([&](int lane) { return bitmap[first + lane] != 0; });
        for (; words != 0; words &= words - 1) {
          const int word = first + first_lane(words);
          const LaneMask bits = bitmap[word];
          warp.each([&](int lane) {
            if (count + count_lanes(bits) > found.room || !has_lane(bits, lane)) return;
            found[count + count_lanes(bits & lanes_below(lane))] = start + word * word_bits + lane;
          });
          count += count_lanes(bits);
        }
      }
      start = next_start;
    }
    return count;
  }
};

/// The same for short rows, with a lane for each, which keeps its columns in order in scratch memory. Rows
/// that turn out not to be short are left to the whole warp.
struct FindShortProductColumns {
  static constexpr int occupancy = 4;
  static constexpr int most_columns = FindProductColumns::slots / warp_size;
  static constexpr int most_terms = 1024;
  static constexpr int too_long = -1;

  FindProductColumns by_warp;

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, Index slice) const {
    auto scratch = warp.template scratch<unsigned, FindProductColumns::slots>();
    LaneMask left = warp.ballot([&](int lane) {
      const Index row = slice * warp_size + lane;
      if (row >= by_warp.a.rows || by_warp.skipped.has(row) || by_warp.copy_stashed(row, 0, 1)) return false;
      unsigned* list = &scratch[0] + lane;
      const int count = list_columns(row, list);
      if (count == too_long) return true;
      if (by_warp.columns == nullptr) by_warp.offsets[row] = count;
      const ColumnList found = by_warp.list_of(row);
      for (int k = 0; k < count && count <= found.room; ++k)
        found[k] = static_cast<LocalIndex>(list[k * warp_size]);
      return false;
    });
    for (; left != 0; left &= left - 1) by_warp(warp, slice * warp_size + first_lane(left));
  }

  /// The list's entries are warp_size apart.
  RV_KERNEL int list_columns(Index row, unsigned* list) const {
    const Pattern& a = by_warp.a;
    const Pattern& b = by_warp.b;
    int count = 0;
    Index terms = 0;
    for (Index k = a.offsets[row], end = a.offsets[row + 1]; k < end; ++k) {
      const Index first = b.offsets[a.columns[k]];
      const Index last = b.offsets[a.columns[k] + 1];
      terms += last - first + 1;
      if (terms > most_terms) return too_long;
      int place = 0;  // B's row ascends, so each search goes on from the last.
      for (Index j = first; j < last; ++j) {
        const auto column = static_cast<unsigned>(b.columns[j]);
        while (place < count && list[place * warp_size] < column) ++place;
        if (place < count && list[place * warp_size] == column) continue;
        if (count == most_columns) return too_long;
        for (int i = count++; i > place; --i) list[i * warp_size] = list[(i - 1) * warp_size];
        list[place * warp_size] = column;
      }
    }
    return count;
  }
};

/// A group of lanes has one row of C, and takes A's entries one at a time. No two lanes of a step meet the
/// same entry of C, so its terms add up in the order of A's row, with no atomics.
template <class V>
struct MultiplyRows {
  static constexpr int occupancy = sizeof(V) > 8 ? 2 : 4;
  static constexpr int room = 256;

  Csr<V> a;
  Csr<V> b;
  Pattern c;
  int group_bits;
  LongRowList skipped;
  V* values;

  struct Row {
    Index next = 0;  ///< In A.
    Index end = 0;
    Index first = 0;  ///< Among the warp's entries of C.
    int length = 0;
  };

  struct Loaded {
    TermBatch terms;
    Sums<V, TermBatch::size> of_a;
    Sums<V, TermBatch::size> of_b;
  };

  template <class Warp>
  RV_KERNEL void operator()(Warp warp, Index index) const {
    const int rows_per_warp = warp_size >> group_bits;
    const Index first_row = index * rows_per_warp;
    const Index first = c.begin(first_row);
    const Index count = c.begin(first_row + rows_per_warp) - first;
    auto rows = warp.template per_lane<Row>();
    warp.each([&](int lane) {
      const Index row = first_row + (lane >> group_bits);
      rows[lane] = {a.begin(row), skipped.has(row) ? 0 : a.end(row), c.begin(row) - first,
                    static_cast<int>(c.length(row))};
    });
    if (count > room) return add_rows(warp, rows, c.columns + first, values + first, count);

    auto sums = warp.template scratch<V, room>();
    auto columns = warp.template scratch<LocalIndex, room>();
    warp.each([&](int lane) {
      for (int k = lane; k < count; k += warp_size) columns[k] = c.columns[first + k];
    });
    add_rows(warp, rows, &columns[0], &sums[0], count);
    warp.each([&](int lane) {
      for (int k = lane; k < count; k += warp_size) values[first + k] = sums[k];
    });
    warp.sync();
  }

  template <class Warp, class Rows>
  RV_KERNEL void add_rows(Warp warp, Rows& rows, const LocalIndex* columns, V* sums, Index count) const {
    warp.each([&](int lane) {
      for (Index k = lane; k < count; k += warp_size) sums[k] = V{};
    });
    warp.sync();
    while (warp.ballot([&](int lane) { return rows[lane].next < rows[lane].end; }) != 0) {
      auto loaded = warp.template per_lane<Loaded>();
      warp.each([&](int lane) {
        if (rows[lane].next < rows[lane].end) load(rows[lane], lane, loaded[lane]);
      });
      RV_UNROLL
      for (int step = 0; step < TermBatch::size; ++step) {
        warp.each([&](int lane) {
          const Row& row = rows[lane];
          add_step(loaded[lane], step, columns + row.first, row.length, sums + row.first);
        });
        warp.sync();
      }
    }
  }

  RV_KERNEL void load(Row& row, int lane, Loaded& loaded) const {
    RV_UNROLL
    for (int s = 0; s < TermBatch::size; ++s) loaded.of_a[s] = a.values[std::min(row.next + s, row.end - 1)];
    loaded.terms.load(a, b, row.next, row.end, 1, lane & ((1 << group_bits) - 1));
    RV_UNROLL
    for (int s = 0; s < TermBatch::size; ++s) loaded.of_b[s] = b.values[loaded.terms.safe_first(s)];
    row.next += TermBatch::size;
  }

  RV_KERNEL void add_step(const Loaded& loaded, int step, const LocalIndex* columns, int length,
                          V* sums) const {
    const TermBatch& terms = loaded.terms;
    RV_ROLLED
    for (int j = 0; j < terms.count[step]; j += 1 << group_bits) {
      const LocalIndex column = j == 0 ? terms.column[step] : b.columns[terms.first[step] + j];
      const V value = j == 0 ? loaded.of_b[step] : b.values[terms.first[step] + j];
      int place = 0;
      for (int left = length; left > 1; left -= left / 2)
        place += columns[place + left / 2] <= column ? left / 2 : 0;
      sums[place] += unfused_product(loaded.of_a[step], value);
    }
  }
};

}  // namespace resolvent::detail
