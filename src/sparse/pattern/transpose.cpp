#include "sparse/pattern/transpose.hpp"

#include "core/algorithms.hpp"
#include "core/launch.hpp"
#include "sparse/pattern/patterns.hpp"

namespace resolvent::detail {

void transpose_pattern(Backend& backend, const Pattern& pattern, Index* offsets, LocalIndex* columns,
                       Index* origins) {
  const Timed timed(backend, "sparse transpose pattern");
  const Buffer<Index> keys(backend, pattern.entries);
  for_each(backend, pattern.entries, KeyByColumn{pattern.columns, keys.data(), origins});
  sort_by_key(backend, keys.data(), origins, pattern.entries, pattern.cols);
  generate(backend, pattern.cols + 1, offsets, FindFirstOfKey{keys.data(), pattern.entries});
  const Buffer<LocalIndex> rows = entry_rows(backend, pattern);
  generate(backend, pattern.entries, columns, FindRowOfOrigin{rows.data(), origins});
}

TransposedPattern::TransposedPattern(Backend& backend, const Pattern& original)
    : offsets(backend, original.cols + 1),
      columns(backend, original.entries),
      origins(backend, original.entries),
      pattern{original.cols, original.rows, original.entries, offsets.data(), columns.data()} {
  transpose_pattern(backend, original, offsets.data(), columns.data(), origins.data());
}

}  // namespace resolvent::detail
