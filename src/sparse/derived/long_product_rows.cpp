#include "sparse/derived/long_product_rows.hpp"

#include "core/algorithms.hpp"
#include "core/internals.hpp"
#include "sparse/derived/long_product_rows_kernels.hpp"

namespace resolvent::detail {

LongProductRow::LongProductRow(const Context& context, const Pattern& a, const Pattern& b, Index row)
    : context_(context), row_(row) {
  Backend& backend = backend_of(context);
  const std::vector<Index> ends = downloaded(backend, a.offsets + row, 2);
  const Index length = ends[1] - ends[0];
  const Buffer<Index> terms_before(backend, length + 1);
  const TermsOfRow listed{a, b, row, terms_before.data()};
  generate(backend, length, terms_before.data(), CountTermsOfEntry{listed});
  exclusive_scan(backend, terms_before.data(), length);
  const Index terms = read_back(backend, terms_before.data() + length);

  const Buffer<Index> keys(backend, terms);
  const Buffer<Index> origins(backend, terms);
  for_each(backend, terms, KeyTermsByColumn{listed, keys.data(), origins.data()});
  sort_by_key(backend, keys.data(), origins.data(), terms, b.cols);
  factors_ = Buffer<TermFactors>(backend, terms);
  generate(backend, terms, factors_.data(), FactorsOfOrigin{listed, origins.data()});

  const Buffer<Index> places(backend, terms + 1);
  generate(backend, terms, places.data(), MarkNewColumns{keys.data()});
  exclusive_scan(backend, places.data(), terms);
  columns_ = Buffer<LocalIndex>(backend, read_back(backend, places.data() + terms));
  first_terms_ = Buffer<Index>(backend, columns_.size() + 1);
  for_each(backend, terms + 1,
           ListNewColumns{keys.data(), terms, places.data(), columns_.data(), first_terms_.data()});
  piece_sums_ = Buffer<Complex<double>>(backend, count_pieces(backend, terms_by_entry()));
}

void LongProductRow::count(Index* counts) const {
  const Index entries = columns_.size();
  backend_of(context_).copy(counts + row_, &entries, {sizeof entries}, Direction::to_device);
}

void LongProductRow::write_columns(const Index* offsets, LocalIndex* columns) const {
  Backend& backend = backend_of(context_);
  backend.copy(columns + read_back(backend, offsets + row_), columns_.data(), {columns_.bytes()},
               Direction::on_device);
}

template <class V>
void LongProductRow::multiply(const V* a_values, const V* b_values, const Index* offsets, V* values) const {
  for_each_row(backend_of(context_), terms_by_entry(),
               AddUpTerms<V>{factors_.data(), a_values, b_values, offsets + row_, values},
               reinterpret_cast<V*>(piece_sums_.data()));
}

#define RV_INSTANTIATE(V) template void LongProductRow::multiply(const V*, const V*, const Index*, V*) const;
RV_FOR_EACH_NATIVE(RV_INSTANTIATE)

}  // namespace resolvent::detail
