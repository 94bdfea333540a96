#pragma once

// C = A B for sparse matrices, in two steps. B's rows must be sorted, with no repeats.

#include <memory>
#include <optional>

#include "resolvent/array.hpp"
#include "sparse/csr.hpp"

namespace resolvent::detail {

class Backend;
struct LongProductRows;

/// A has dense blocks of rows × inner, and B of inner × cols.
struct ProductBlocks {
  static constexpr int widest = 64;  ///< Wider ones are multiplied as scalars.

  int rows = 1;
  int inner = 1;
  int cols = 1;

  bool are_scalars() const { return rows == 1 && inner == 1 && cols == 1; }
};

struct ProductPattern {
  Array<Index> offsets;
  Array<LocalIndex> columns;
  Index terms = 0;         ///< The multiplications.
  ProductBlocks blocks{};  ///< Those that the factors were found to have.
  /// On an accelerator, the rows that are too long for one warp. Null if there are none.
  std::shared_ptr<const LongProductRows> long_rows{};

  /// The arrays never change, so the pointers outlast their guards.
  Pattern view(Index cols) const {
    return {offsets.size() - 1, cols, columns.size(), offsets.device_read().data(),
            columns.device_read().data()};
  }
};

/// Its rows are sorted. It is found sooner if the factors have the blocks that are expected. Throws
/// InputError if it would have more than max_entries. Blocks.
ProductPattern find_product_pattern(const Context& context, const Pattern& a, const Pattern& b,
                                    ProductBlocks expected = {});

/// The same, or nothing if it has more entries than the limit.
std::optional<ProductPattern> find_product_pattern_within(Index most_entries, const Context& context,
                                                          const Pattern& a, const Pattern& b,
                                                          ProductBlocks expected = {});

/// Writes C's values, and neither allocates nor blocks on an accelerator. Outside the long rows, each adds up
/// its terms in the order of A's row.
template <class V>
void multiply_values(Backend& backend, const Csr<V>& a, const Csr<V>& b, const ProductPattern& product,
                     V* values);

}  // namespace resolvent::detail
