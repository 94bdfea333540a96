#pragma once

// Questions about a pattern, and new patterns from old ones. All but entry_rows() block.

#include <optional>

#include "core/buffer.hpp"
#include "core/operation.hpp"
#include "resolvent/index_list.hpp"
#include "sparse/pattern/pattern_kernels.hpp"

namespace resolvent::detail {

/// Another handle on the same entries.
template <class Container>
Container shared(const Container& container) {
  return showing<Container>(window_of(container));
}

/// Throws InputError unless both sizes fit a LocalIndex.
void require_shape(Index rows, Index cols);

/// Throws InputError unless the list is of this context, and below the limit. `what` is "row" or "column".
void require_listed_within(const char* operation, const char* what, const Context& context,
                           const IndexList& list, Index limit);

[[noreturn]] void refuse_repeat(const char* operation, const char* what, Index index);

/// For each index below the limit: 1 + its place in the list, or 0. Also throws InputError for a repeat.
Buffer<LocalIndex> ranks_in_list(const char* operation, const char* what, const Context& context,
                                 const IndexList& list, Index limit);

/// The row of each entry.
Buffer<LocalIndex> entry_rows(Backend& backend, const Pattern& pattern);

/// Whether each row's columns ascend, with no repeats.
bool is_sorted(Backend& backend, const Pattern& pattern);

bool are_equal(Backend& backend, const Pattern& a, const Pattern& b);

/// A pattern whose rows ascend, and for each of its entries the positions of the values that add up to it.
struct MappedPattern {
  Index cols;
  Array<Index> offsets;
  Array<LocalIndex> columns;
  Array<Index> origins;
  std::optional<Array<Index>> starts;

  Origins read_origins(Operation& operation) const {
    return {starts ? operation.read(*starts) : nullptr, operation.read(origins)};
  }
};

/// The indices are in device memory, and within the sizes, or else negative and to be skipped. The origins
/// of those come last, and belong to no entry.
MappedPattern merged_triplets(const Context& context, Index rows, Index cols, Indices row_indices,
                              Indices column_indices, Index triplets, bool skips_negative = false);

/// The origins of b's entries follow those of a's. With no b, this sorts a and merges its repeats.
MappedPattern merged_union(const Context& context, const Pattern& a, const Pattern& b = {});

MappedPattern mapped_transpose(const Context& context, const Pattern& pattern);

/// Entry (i, j) comes from (rows[i], cols[j]).
MappedPattern merged_selection(const char* operation, const Context& context, const Pattern& pattern,
                               const IndexList& rows, const IndexList& cols);

/// The rows that have entries, and their offsets.
struct FilledRows {
  Array<LocalIndex> rows;
  Array<Index> offsets;
};

FilledRows find_filled_rows(const Context& context, const Pattern& pattern, Index count);

/// The offsets of all the rows, from those of the filled ones.
Array<Index> restored_offsets(const Array<LocalIndex>& filled_rows, const Pattern& filled, Index rows);

}  // namespace resolvent::detail
