#pragma once

#include <optional>

#include "core/buffer.hpp"
#include "core/internals.hpp"
#include "sparse/derived/matrix_product.hpp"

namespace resolvent::detail {

/// CSR arrays in device memory.
template <class V>
struct OwnedCsr {
  OwnedCsr(Backend& backend, Index rows, Index column_count, Index entries)
      : cols(column_count), offsets(backend, rows + 1), columns(backend, entries), values(backend, entries) {}
  OwnedCsr(Index column_count, Buffer<Index> row_offsets, Buffer<LocalIndex> indices, Buffer<V> entries)
      : cols(column_count),
        offsets(std::move(row_offsets)),
        columns(std::move(indices)),
        values(std::move(entries)) {}

  Csr<V> view() const {
    return {{offsets.size() - 1, cols, columns.size(), offsets.data(), columns.data()}, values.data()};
  }

  Index cols;
  Buffer<Index> offsets;
  Buffer<LocalIndex> columns;
  Buffer<V> values;
};

/// The pattern of A B.
class PatternOfProduct {
 public:
  /// Nothing if it would have more entries than the limit. Blocks.
  static std::optional<PatternOfProduct> within(Index most_entries, const Context& context, const Pattern& a,
                                                const Pattern& b, ProductBlocks blocks) {
    auto found = find_product_pattern_within(most_entries, context, a, b, blocks);
    if (!found) return std::nullopt;
    return PatternOfProduct(std::move(*found), b.cols);
  }

  /// Blocks.
  PatternOfProduct(const Context& context, const Pattern& a, const Pattern& b, ProductBlocks blocks = {})
      : PatternOfProduct(find_product_pattern(context, a, b, blocks), b.cols) {}

  const Pattern& pattern() const { return pattern_; }

  template <class V>
  Buffer<V> values(const Csr<V>& a, const Csr<V>& b) const {
    Backend& backend = backend_of(arrays_.offsets.context());
    Buffer<V> values(backend, pattern_.entries);
    multiply_values(backend, a, b, arrays_, values.data());
    return values;
  }

 private:
  PatternOfProduct(ProductPattern arrays, Index cols)
      : arrays_(std::move(arrays)),
        pattern_{arrays_.offsets.size() - 1, cols, arrays_.columns.size(),
                 arrays_.offsets.device_read().data(), arrays_.columns.device_read().data()} {}

  ProductPattern arrays_;
  Pattern pattern_;
};

}  // namespace resolvent::detail
