#pragma once

// The kernels that examine and rearrange patterns. None sees a value, so each is compiled once.

#include "core/algorithms.hpp"
#include "sparse/for_each_row.hpp"

namespace resolvent::detail {

/// Indices of either width, in device memory.
struct Indices {
  const void* data;
  int width;

  RV_KERNEL Index operator[](Index i) const {
    return width == sizeof(Index) ? static_cast<const Index*>(data)[i]
                                  : static_cast<const std::int32_t*>(data)[i];
  }
};

/// Widens the row offsets, and finds the first that is out of place.
struct CopyOffsets {
  using Sum = FirstIndex;
  Indices given;
  Index rows;
  Index entries;
  Index* offsets;

  RV_KERNEL void operator()(Index row, Sum& wrong) const {
    const Index offset = offsets[row] = given[row];
    wrong.note(row, (row == 0 ? offset != 0 : offset < given[row - 1]) || (row == rows && offset != entries));
  }
};

/// Finds the first index outside [0, limit), but for those skipped. It narrows them all if there is a target.
struct CheckIndices {
  using Sum = FirstIndex;
  Indices given;
  Index limit;
  LocalIndex* narrowed;
  bool skips_negative = false;

  RV_KERNEL void operator()(Index i, Sum& wrong) const {
    const Index index = given[i];
    wrong.note(i, (index < 0 && !skips_negative) || index >= limit);
    if (narrowed != nullptr) narrowed[i] = static_cast<LocalIndex>(index);
  }
};

/// Writes each entry's row.
struct ListRows {
  using Sum = NoResult;
  LocalIndex* rows;

  RV_KERNEL static bool skips(Index /*row*/) { return false; }
  RV_KERNEL static LocalIndex load(Index row, Index /*k*/) { return static_cast<LocalIndex>(row); }
  RV_KERNEL void add(Index /*row*/, Index k, LocalIndex row, Sum& /*sum*/) const { rows[k] = row; }
  RV_KERNEL static void finish(Index /*row*/, Sum /*sum*/) {}
};

/// Counts the columns that do not exceed the one before, less those that start a row.
struct CountDescents {
  using Sum = Index;
  Pattern pattern;

  RV_KERNEL bool descends(Index k) const {
    return k > 0 && k < pattern.entries && pattern.columns[k] <= pattern.columns[k - 1];
  }

  RV_KERNEL void operator()(Index i, Sum& count) const {
    if (descends(i)) ++count;
    if (i < pattern.rows && pattern.length(i) > 0 && descends(pattern.begin(i))) --count;
  }
};

/// For two patterns of the same sizes.
struct FindDifference {
  using Sum = FirstIndex;
  Pattern a;
  Pattern b;

  RV_KERNEL void operator()(Index i, Sum& different) const {
    different.note(
        i, (i < a.rows && a.offsets[i] != b.offsets[i]) || (i < a.entries && a.columns[i] != b.columns[i]));
  }
};

struct ListDiagonal {
  Index size;
  Index* offsets;
  LocalIndex* columns;

  RV_KERNEL void operator()(Index row) const {
    offsets[row] = row;
    if (row < size) columns[row] = static_cast<LocalIndex>(row);
  }
};

// Transposing

struct KeyByColumn {
  KeyedPositions keyed;
  const LocalIndex* columns;

  RV_KERNEL Index operator()(Index entry) const { return keyed.word(columns[entry], entry); }
};

struct FindFirstOfKey {
  const Index* keys;
  Index count;
  int position_bits = 0;  ///< Below each key.

  RV_KERNEL Index operator()(Index key) const { return lower_bound(keys, 0, count, key << position_bits); }
};

struct UnpackOrigins {
  struct Origin {
    Index entry;
    LocalIndex row;
  };

  KeyedPositions keyed;
  const Index* words;
  const LocalIndex* rows;
  Index* origins;
  LocalIndex* columns;

  RV_KERNEL Origin load(Index k) const { return {keyed.position(words[k]), rows[keyed.position(words[k])]}; }
  RV_KERNEL void operator()(Index k, Origin origin) const {
    origins[k] = origin.entry;
    columns[k] = origin.row;
  }
};

// Sorting and merging

/// The triplets that have no negative index.
struct CountKeptTriplets {
  using Sum = Index;
  Indices row_indices;
  Indices column_indices;

  RV_KERNEL void operator()(Index i, Sum& count) const {
    if (row_indices[i] >= 0 && column_indices[i] >= 0) ++count;
  }
};

/// key = row × cols + column, from position `first` on. A negative index gives rows × cols, which sorts last.
struct MakeKeys {
  Indices row_indices;
  Indices column_indices;
  Index rows;
  Index cols;
  Index first;
  Index* keys;
  Index* origins;

  RV_KERNEL void operator()(Index i) const {
    const Index row = row_indices[i];
    const Index col = column_indices[i];
    keys[first + i] = row < 0 || col < 0 ? rows * cols : row * cols + col;
    origins[first + i] = first + i;
  }
};

/// 1 for the first of each group of equal keys.
struct MarkFirsts {
  const Index* keys;
  RV_KERNEL Index operator()(Index i) const { return i == 0 || keys[i] != keys[i - 1] ? 1 : 0; }
};

struct FindRowOffsets {
  FindFirstOfKey first_of;
  const Index* positions;
  Index cols;

  RV_KERNEL Index operator()(Index row) const { return positions[first_of(row * cols)]; }
};

/// Writes each group's column, and its start if there is a target. It runs one past the last key.
struct ListGroups {
  const Index* keys;
  const Index* positions;
  Index count;
  Index cols;
  LocalIndex* columns;
  Index* starts;

  RV_KERNEL void operator()(Index i) const {
    if (i < count && MarkFirsts{keys}(i) == 0) return;
    if (starts != nullptr) starts[positions[i]] = i;
    if (i < count) columns[positions[i]] = static_cast<LocalIndex>(keys[i] % cols);
  }
};

/// Entry k of a merged pattern comes from origins[begin(k)] to origins[end(k) − 1].
struct Origins {
  const Index* starts;  ///< Null if every entry has one origin.
  const Index* origins;

  RV_KERNEL Index begin(Index k) const { return starts != nullptr ? starts[k] : k; }
  RV_KERNEL Index end(Index k) const { return begin(k + 1); }
  RV_KERNEL Index operator[](Index j) const { return origins[j]; }
};

/// In the union of two patterns, the first entry that only the second has.
struct FindEntryOfSecond {
  using Sum = FirstIndex;
  Origins origins;
  Index entries_of_first;

  RV_KERNEL void operator()(Index k, Sum& found) const {
    found.note(k, origins[origins.begin(k)] >= entries_of_first);
  }
};

// Selecting rows and columns

/// ranks[list[i]] = i + 1. Of a repeated index, any one stays.
struct RankListed {
  const Index* list;
  LocalIndex* ranks;

  RV_KERNEL void operator()(Index i) const { ranks[list[i]] = static_cast<LocalIndex>(i + 1); }
};

struct FindLeastRepeat {
  using Sum = FirstIndex;
  const Index* list;
  const LocalIndex* ranks;

  RV_KERNEL void operator()(Index i, Sum& repeat) const { repeat.note(list[i], ranks[list[i]] != i + 1); }
};

struct LengthOfListed {
  Pattern pattern;
  const Index* rows;

  RV_KERNEL Index operator()(Index i) const { return pattern.length(rows[i]); }
};

/// The entries of the listed rows, one after another. As a kernel, it gives 1 for those in a listed column.
struct Candidates {
  Pattern pattern;
  const Index* listed_rows;
  const LocalIndex* column_ranks;
  const Index* offsets;
  const LocalIndex* rows;

  RV_KERNEL Index origin(Index i) const {
    return pattern.offsets[listed_rows[rows[i]]] + i - offsets[rows[i]];
  }
  /// −1 if it is not listed.
  RV_KERNEL Index column(Index i) const { return column_ranks[pattern.columns[origin(i)]] - 1; }
  RV_KERNEL Index operator()(Index i) const { return column(i) >= 0 ? 1 : 0; }
};

struct KeyCandidates {
  Candidates candidates;
  const Index* positions;
  Index cols;
  Index* keys;
  Index* origins;

  RV_KERNEL void operator()(Index i) const {
    const Index column = candidates.column(i);
    if (column < 0) return;
    keys[positions[i]] = candidates.rows[i] * cols + column;
    origins[positions[i]] = candidates.origin(i);
  }
};

// Leaving out empty rows

struct MarkFilledRows {
  Pattern pattern;
  RV_KERNEL Index operator()(Index row) const { return pattern.length(row) > 0 ? 1 : 0; }
};

/// It runs one past the last row.
struct ListFilledRows {
  Pattern pattern;
  const Index* positions;
  LocalIndex* rows;
  Index* offsets;

  RV_KERNEL void operator()(Index row) const {
    const bool is_filled = pattern.length(row) > 0;
    if (is_filled) rows[positions[row]] = static_cast<LocalIndex>(row);
    if (is_filled || row == pattern.rows) offsets[positions[row]] = pattern.offsets[row];
  }
};

struct RestoreOffset {
  Pattern filled;
  const LocalIndex* rows;

  RV_KERNEL Index operator()(Index row) const {
    return filled.offsets[lower_bound(rows, 0, filled.rows, row)];
  }
};

}  // namespace resolvent::detail
