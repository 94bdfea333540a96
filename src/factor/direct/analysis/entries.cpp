#include "factor/direct/analysis/entries.hpp"

namespace resolvent::detail::analysis {

TiledPattern::TiledPattern(Backend& backend, const Pattern& pattern)
    : tile_rows_(backend, backend.is_accelerator() ? ceil_div(pattern.entries, warp_size) + 1 : 0),
      view_{pattern, tile_rows_.data()} {
  each_item(backend, tile_rows_.size(), FindTileRows{pattern, tile_rows_.data()});
}

}  // namespace resolvent::detail::analysis
