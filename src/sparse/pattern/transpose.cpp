#include "sparse/pattern/transpose.hpp"

#include "core/algorithms.hpp"
#include "core/launch.hpp"
#include "sparse/pattern/patterns.hpp"

namespace resolvent::detail {

void transpose_pattern(Backend& backend, const Pattern& pattern, Index* offsets, LocalIndex* columns,
                       Index* origins) {
  const Timed timed(backend, "sparse transpose pattern");
  const KeyedPositions keyed(pattern.cols + 1, pattern.entries);
  Buffer<Index> words(backend, pattern.entries);
  generate(backend, pattern.entries, words.data(), KeyByColumn{keyed, pattern.columns});
  keyed.sort(backend, words);
  generate(backend, pattern.cols + 1, offsets,
           FindFirstOfKey{words.data(), pattern.entries, keyed.position_bits});
  const Buffer<LocalIndex> rows = entry_rows(backend, pattern);
  for_each(backend, pattern.entries, UnpackOrigins{keyed, words.data(), rows.data(), origins, columns});
}

TransposedPattern::TransposedPattern(Backend& backend, const Pattern& original)
    : offsets(backend, original.cols + 1),
      columns(backend, original.entries),
      origins(backend, original.entries),
      pattern{original.cols, original.rows, original.entries, offsets.data(), columns.data()} {
  transpose_pattern(backend, original, offsets.data(), columns.data(), origins.data());
}

}  // namespace resolvent::detail
