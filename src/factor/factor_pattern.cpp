#include "factor/factor_pattern.hpp"

#include "core/algorithms.hpp"
#include "factor/launch.hpp"

namespace resolvent::detail {

FactorPattern::FactorPattern(Backend& backend, const Pattern& matrix) : view_(matrix) {
  const Index n = matrix.rows;
  if (!reduce(backend, n, FindIrregularRow{matrix}).found()) return;

  const Buffer<Index> keys(backend, matrix.entries + n);
  const Buffer<Index> unused_values(backend, keys.size());
  unused_values.zero();
  for_each(backend, n, ListKeysWithDiagonal{matrix, keys.data()});
  sort_by_key(backend, keys.data(), unused_values.data(), keys.size(), n * n);
  offsets_ = Buffer<Index>(backend, n + 1);
  for_each(backend, n, MergeKeys{matrix, keys.data(), offsets_.data(), nullptr});
  exclusive_scan(backend, offsets_.data(), n);
  columns_ = Buffer<LocalIndex>(backend, read_back(backend, offsets_.data() + n));
  for_each(backend, n, MergeKeys{matrix, keys.data(), offsets_.data(), columns_.data()});
  view_ = {n, n, columns_.size(), offsets_.data(), columns_.data()};
}

FactorPattern::FactorPattern(Backend& backend, const host::Pattern& pattern)
    : offsets_(uploaded(backend, pattern.offsets)),
      columns_(uploaded(backend, pattern.columns)),
      view_{offsets_.size() - 1, offsets_.size() - 1, columns_.size(), offsets_.data(), columns_.data()} {}

host::Pattern FactorPattern::on_host(Backend& backend) const {
  return {downloaded(backend, view_.offsets, view_.rows + 1),
          downloaded(backend, view_.columns, view_.entries)};
}

}  // namespace resolvent::detail
