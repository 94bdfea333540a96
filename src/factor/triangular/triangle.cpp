#include "factor/triangular/triangle.hpp"

#include "core/algorithms.hpp"
#include "core/launch.hpp"

namespace resolvent::detail {

TrianglePattern::TrianglePattern(Backend& backend, const Pattern& factors, const Elimination& elimination,
                                 Sweep sweep)
    : order_{sweep, factors.rows, elimination.order(), elimination.ranks()},
      offsets_(backend, factors.rows + 1) {
  const Timed timed(backend, "factor split");
  const Index n = factors.rows;
  generate(backend, n, offsets_.data(), CountTriangle{factors, order_});
  exclusive_scan(backend, offsets_.data(), n);
  const Index entries = read_back(backend, offsets_.data() + n);
  columns_ = Buffer<LocalIndex>(backend, entries);
  origins_ = Buffer<Index>(backend, entries);
  if (!reduce(backend, n, ListTriangle{factors, order_, offsets_.data(), columns_.data(), origins_.data()})
           .found()) {
    return;
  }

  const Buffer<Index> keys(backend, entries);
  for_each(backend, n, ListStepKeys{view(), order_, keys.data()});
  sort_by_key(backend, keys.data(), origins_.data(), entries, n * n);
  generate(backend, entries, columns_.data(), ValueOfOrigin<LocalIndex>{factors.columns, origins_.data()});
}

}  // namespace resolvent::detail
