#include "sparse/derived/long_product_rows.hpp"

#include "core/algorithms.hpp"
#include "sparse/derived/long_product_rows_kernels.hpp"

namespace resolvent::detail {

LongProductRow::LongProductRow(Backend& backend, const Pattern& a, const Pattern& b, Index row)
    : backend_(backend), a_(a), b_(b), row_(row) {
  const Index length = read_back(backend, a.offsets + row + 1) - read_back(backend, a.offsets + row);
  first_terms_ = Buffer<Index>(backend, length + 1);
  const TermsOfRow listed{a, b, row, first_terms_.data()};
  generate(backend, length, first_terms_.data(), CountTermsOfEntry{listed});
  exclusive_scan(backend, first_terms_.data(), length);
  columns_ = Buffer<Index>(backend, read_back(backend, first_terms_.data() + length));
  origins_ = Buffer<Index>(backend, terms());
  for_each(backend, terms(), KeyTermsByColumn{listed, columns_.data(), origins_.data()});
  sort_by_key(backend, columns_.data(), origins_.data(), terms(), b.cols);
}

Buffer<LocalIndex> LongProductRow::columns() const {
  const Buffer<Index> places(backend_, terms() + 1);
  generate(backend_, terms(), places.data(), MarkNewColumns{columns_.data()});
  exclusive_scan(backend_, places.data(), terms());
  Buffer<LocalIndex> distinct(backend_, read_back(backend_, places.data() + terms()));
  for_each(backend_, terms(), ListNewColumns{columns_.data(), places.data(), distinct.data()});
  return distinct;
}

template <class V>
void LongProductRow::multiply(const V* a_values, const V* b_values, const LocalIndex* columns, Index count,
                              V* values) const {
  const Buffer<V> products(backend_, terms());
  generate(backend_, terms(), products.data(),
           MultiplyTerm<V>{{a_, b_, row_, first_terms_.data()}, origins_.data(), a_values, b_values});
  const Buffer<Index> starts(backend_, count + 1);
  generate(backend_, count + 1, starts.data(), FindFirstTerm{columns_.data(), terms(), columns, count});
  for_each_row(backend_, {.rows = count, .entries = terms(), .offsets = starts.data()},
               AddUpTerms<V>{products.data(), values});
}

#define RV_INSTANTIATE(V) \
  template void LongProductRow::multiply(const V*, const V*, const LocalIndex*, Index, V*) const;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
