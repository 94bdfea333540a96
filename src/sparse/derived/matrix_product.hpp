#pragma once

// C = A B for sparse matrices, in two steps. B's rows must be sorted, with no repeats.

#include <optional>

#include "resolvent/array.hpp"
#include "sparse/csr.hpp"

namespace resolvent::detail {

class Backend;

struct ProductPattern {
  Array<Index> offsets;
  Array<LocalIndex> columns;
  Index terms = 0;  ///< The multiplications.

  /// The arrays never change, so the pointers outlast their guards.
  Pattern view(Index cols) const {
    return {offsets.size() - 1, cols, columns.size(), offsets.device_read().data(),
            columns.device_read().data()};
  }
};

/// Its rows are sorted. Throws InputError if it would have more than max_entries. Blocks.
ProductPattern find_product_pattern(const Context& context, const Pattern& a, const Pattern& b);

/// The same, or nothing if it has more entries than the limit.
std::optional<ProductPattern> find_product_pattern_within(Index most_entries, const Context& context,
                                                          const Pattern& a, const Pattern& b);

/// Writes C's values. Each adds up its terms in the order of A's row.
template <class V>
void multiply_values(Backend& backend, const Csr<V>& a, const Csr<V>& b, const Pattern& c, Index terms,
                     V* values);

}  // namespace resolvent::detail
