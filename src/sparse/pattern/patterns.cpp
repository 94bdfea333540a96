#include "sparse/pattern/patterns.hpp"

#include <fmt/core.h>

#include "core/algorithms.hpp"
#include "core/launch.hpp"
#include "sparse/pattern/transpose.hpp"

namespace resolvent::detail {

namespace {

/// For each i up to n: the sum of the counts before it.
template <class Count>
Buffer<Index> positions_of(Backend& backend, Index n, const Count& count) {
  Buffer<Index> positions(backend, n + 1);
  generate(backend, n, positions.data(), count);
  exclusive_scan(backend, positions.data(), n);
  return positions;
}

/// Sorts entries whose keys are row × cols + column, and makes one entry of each group of equal keys.
/// So many have the key rows × cols, and are left out.
MappedPattern merged(Index rows, Index cols, const Buffer<Index>& keys, Array<Index> origins,
                     Index skipped = 0) {
  const Context context = origins.context();
  Backend& backend = backend_of(context);
  const Timed timed(backend, "sparse sort pattern");
  const Index count = keys.size() - skipped;
  sort_by_key(backend, keys.data(), origins.device_modify().data(), keys.size(),
              rows * cols + (skipped > 0 ? 1 : 0));
  const Buffer<Index> positions = positions_of(backend, count, MarkFirsts{keys.data()});
  const Index entries = read_back(backend, positions.data() + count);

  MappedPattern result{cols, {context, rows + 1}, {context, entries}, std::move(origins)};
  if (entries < count) result.starts.emplace(context, entries + 1);
  generate(backend, rows + 1, result.offsets.device_overwrite().data(),
           FindRowOffsets{{keys.data(), count}, positions.data(), cols});
  for_each(backend, count + 1,
           ListGroups{keys.data(), positions.data(), count, cols, result.columns.device_overwrite().data(),
                      result.starts ? result.starts->device_overwrite().data() : nullptr});
  return result;
}

}  // namespace

void require_shape(Index rows, Index cols) {
  constexpr Index limit = std::numeric_limits<LocalIndex>::max();
  if (rows < 0 || cols < 0 || rows > limit || cols > limit) {
    throw InputError(
        fmt::format("a sparse matrix cannot be {} × {}: each size must be from 0 to {}", rows, cols, limit));
  }
}

void require_listed_within(const char* operation, const char* what, const Context& context,
                           const IndexList& list, Index limit) {
  require_same_context(operation, context, list.array().context());
  const Indices listed{list.array().device_read().data(), sizeof(Index)};
  const FirstIndex wrong = reduce(backend_of(context), list.size(), CheckIndices{listed, limit, nullptr});
  if (wrong.found()) {
    throw InputError(fmt::format("{}: entry {} of the list of {}s is {}, but the matrix has {} {}s",
                                 operation, wrong.index, what, list.array().host_read()[wrong.index], limit,
                                 what));
  }
}

void refuse_repeat(const char* operation, const char* what, Index index) {
  throw InputError(fmt::format("{}: the {} {} is listed more than once", operation, what, index));
}

Buffer<LocalIndex> ranks_in_list(const char* operation, const char* what, const Context& context,
                                 const IndexList& list, Index limit) {
  require_listed_within(operation, what, context, list, limit);
  Backend& backend = backend_of(context);
  Buffer<LocalIndex> ranks(backend, limit);
  ranks.zero();
  const auto listed = list.array().device_read();
  for_each(backend, list.size(), RankListed{listed.data(), ranks.data()});
  const FirstIndex repeat = reduce(backend, list.size(), FindLeastRepeat{listed.data(), ranks.data()});
  if (repeat.found()) refuse_repeat(operation, what, repeat.index);
  return ranks;
}

Buffer<LocalIndex> entry_rows(Backend& backend, const Pattern& pattern) {
  Buffer<LocalIndex> rows(backend, pattern.entries);
  for_each_row(backend, pattern, ListRows{rows.data()});
  return rows;
}

bool is_sorted(Backend& backend, const Pattern& pattern) {
  return reduce(backend, std::max(pattern.rows, pattern.entries), CountDescents{pattern}) == 0;
}

bool are_equal(Backend& backend, const Pattern& a, const Pattern& b) {
  if (a.rows != b.rows || a.cols != b.cols || a.entries != b.entries) return false;
  if (a.offsets == b.offsets && a.columns == b.columns) return true;
  return !reduce(backend, std::max(a.rows, a.entries), FindDifference{a, b}).found();
}

MappedPattern merged_triplets(const Context& context, Index rows, Index cols, Indices row_indices,
                              Indices column_indices, Index triplets, bool skips_negative) {
  const Index kept =
      skips_negative ? reduce(backend_of(context), triplets, CountKeptTriplets{row_indices, column_indices})
                     : triplets;
  const Buffer<Index> keys(backend_of(context), triplets);
  Array<Index> origins(context, triplets);
  for_each(
      backend_of(context), triplets,
      MakeKeys{row_indices, column_indices, rows, cols, 0, keys.data(), origins.device_overwrite().data()});
  return merged(rows, cols, keys, std::move(origins), triplets - kept);
}

MappedPattern merged_union(const Context& context, const Pattern& a, const Pattern& b) {
  Backend& backend = backend_of(context);
  const Buffer<Index> keys(backend, a.entries + b.entries);
  Array<Index> origins(context, keys.size());
  const auto make_keys = [&, target = origins.device_overwrite().data()](const Pattern& part, Index first) {
    const Buffer<LocalIndex> rows = entry_rows(backend, part);
    constexpr int width = sizeof(LocalIndex);
    for_each(
        backend, part.entries,
        MakeKeys{{rows.data(), width}, {part.columns, width}, a.rows, a.cols, first, keys.data(), target});
  };
  make_keys(a, 0);
  make_keys(b, a.entries);
  return merged(a.rows, a.cols, keys, std::move(origins));
}

MappedPattern mapped_transpose(const Context& context, const Pattern& pattern) {
  MappedPattern result{
      pattern.rows, {context, pattern.cols + 1}, {context, pattern.entries}, {context, pattern.entries}};
  transpose_pattern(backend_of(context), pattern, result.offsets.device_overwrite().data(),
                    result.columns.device_overwrite().data(), result.origins.device_overwrite().data());
  return result;
}

MappedPattern merged_selection(const char* operation, const Context& context, const Pattern& pattern,
                               const IndexList& rows, const IndexList& cols) {
  Backend& backend = backend_of(context);
  require_shape(rows.size(), cols.size());
  require_listed_within(operation, "row", context, rows, pattern.rows);
  const Buffer<LocalIndex> column_ranks = ranks_in_list(operation, "column", context, cols, pattern.cols);

  Buffer<Index> keys;
  std::optional<Array<Index>> origins;
  {  // What finds the keys is freed before they are sorted.
    const auto listed = rows.array().device_read();
    const Buffer<Index> offsets = positions_of(backend, rows.size(), LengthOfListed{pattern, listed.data()});
    const Index count = read_back(backend, offsets.data() + rows.size());
    const Buffer<LocalIndex> new_rows = entry_rows(backend, {rows.size(), 0, count, offsets.data()});
    const Candidates candidates{pattern, listed.data(), column_ranks.data(), offsets.data(), new_rows.data()};
    const Buffer<Index> positions = positions_of(backend, count, candidates);
    keys = Buffer<Index>(backend, read_back(backend, positions.data() + count));
    origins.emplace(context, keys.size());
    for_each(backend, count,
             KeyCandidates{candidates, positions.data(), cols.size(), keys.data(),
                           origins->device_overwrite().data()});
  }
  return merged(rows.size(), cols.size(), keys, std::move(*origins));
}

FilledRows find_filled_rows(const Context& context, const Pattern& pattern, Index count) {
  Backend& backend = backend_of(context);
  const Buffer<Index> positions = positions_of(backend, pattern.rows, MarkFilledRows{pattern});
  FilledRows filled{{context, count}, {context, count + 1}};
  for_each(backend, pattern.rows + 1,
           ListFilledRows{pattern, positions.data(), filled.rows.device_overwrite().data(),
                          filled.offsets.device_overwrite().data()});
  return filled;
}

Array<Index> restored_offsets(const Array<LocalIndex>& filled_rows, const Pattern& filled, Index rows) {
  Array<Index> offsets(filled_rows.context(), rows + 1);
  generate(backend_of(offsets.context()), rows + 1, offsets.device_overwrite().data(),
           RestoreOffset{filled, filled_rows.device_read().data()});
  return offsets;
}

}  // namespace resolvent::detail
